// Package names compares the names of tools, tables and columns. Where it is
// in doubt it says that they match, since a miss would leave a value unmasked.
package names

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which column names are compared: NFKC, case folded,
// trimmed, unquoted, and with one space for each run of white space.
func Fold(name string) string {
	if isSnakeCase(name) {
		return name
	}
	name = cases.Fold().String(norm.NFKC.String(name))
	name = strings.Map(dropInvisible, name)
	name = strings.Join(strings.Fields(name), " ")
	for _, quotes := range []string{`""`, "``", "[]", "''"} {
		if len(name) >= 2 && name[0] == quotes[0] && name[len(name)-1] == quotes[1] {
			return strings.TrimSpace(name[1 : len(name)-1])
		}
	}
	return name
}

// isSnakeCase reports whether a name has only a-z, 0-9 and _, which Fold leaves alone.
func isSnakeCase(name string) bool {
	for _, c := range []byte(name) {
		if c-'a' >= 26 && c-'0' >= 10 && c != '_' {
			return false
		}
	}
	return true
}

func dropInvisible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

// FoldTable is [Fold] for each part of a dotted name.
func FoldTable(name string) string {
	parts := strings.Split(norm.NFKC.String(name), ".")
	for i, part := range parts {
		parts[i] = strings.Trim(Fold(part), "\"`[]'")
	}
	return strings.Join(parts, ".")
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_$]*(?:\.[\pL_][\pL\pN_$]*)*$`)

// IsIdentifier reports whether a folded name is a plain or dotted identifier.
func IsIdentifier(folded string) bool { return identifier.MatchString(folded) }

// SameTable reports whether two folded names can be one table: they are equal,
// or one is the other with a schema or a folder before it.
func SameTable(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	prefix, ok := strings.CutSuffix(a, b)
	return ok && (prefix == "" || strings.ContainsAny(prefix[len(prefix)-1:], `./\`))
}

// Glob reports whether a name equals a pattern. A pattern that ends in a star matches by prefix:
// get_* matches get_user.
func Glob(pattern, name string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(name, prefix)
	}
	return pattern == name
}

// ValidGlob reports whether a pattern for [Glob] is not blank and has no star before its end.
func ValidGlob(pattern string) bool {
	return strings.TrimSpace(pattern) != "" && !strings.Contains(strings.TrimSuffix(pattern, "*"), "*")
}
