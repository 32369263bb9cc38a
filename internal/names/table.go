package names

import (
	"regexp"
	"strings"
	"sync"
)

// CoversTable reports whether a rule's table covers a table or a file. Both are
// folded. The rule's may be a glob, and the file may be named as a copy is.
func CoversTable(rule, table string) bool {
	for _, name := range []string{table, original(table)} {
		if SameTable(rule, name) {
			return true
		}
		for rest := name; IsGlob(rule); {
			if Match(rule, rest, '*', '?') {
				return true
			}
			cut := strings.IndexAny(rest, `./\`)
			if cut < 0 {
				break
			}
			rest = rest[cut+1:]
		}
	}
	return false
}

// IsGlob reports whether a table's name has a * or a ?.
func IsGlob(table string) bool { return strings.ContainsAny(table, "*?") }

// copyMarks are what browsers, Finder, Explorer and cloud drives add to a name.
var copyMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:copy of |コピー ~ )*(.+?)(?: ?\(\d+\)|(?: - | )(?:copy|コピー|複製|副本|拷貝)(?: \d+)?| ?の(?:コピー|副本) ?\d*| ?的副本)*(\.\w+)$`)
})

// original returns the name of the file that a folded name is a copy of.
func original(file string) string {
	if !strings.ContainsFunc(file, func(r rune) bool { return r == ' ' || r == '(' || r > '~' }) {
		return file
	}
	return copyMarks().ReplaceAllString(file, "$1$2")
}

// Match reports whether a whole text fits a pattern, in which many stands for
// any run of characters and one for a single character.
func Match(pattern, text string, many, one rune) bool {
	p, t := []rune(pattern), []rune(text)
	i, afterMany, resume := 0, -1, 0
	for j := 0; j < len(t); {
		switch {
		case i < len(p) && p[i] == many:
			i++
			afterMany, resume = i, j
		case i < len(p) && (p[i] == one || p[i] == t[j]):
			i, j = i+1, j+1
		case afterMany >= 0:
			resume++
			i, j = afterMany, resume
		default:
			return false
		}
	}
	return strings.Trim(string(p[i:]), string(many)) == ""
}
