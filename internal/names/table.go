package names

import (
	"regexp"
	"strings"
	"sync"
)

// CoversTable reports whether the table that a rule names covers a table or a file. Both names must be folded. The
// rule's may be a glob. A copy of a file is covered too: staff.csv covers "staff (1).csv".
func CoversTable(rule, table string) bool {
	for _, name := range []string{table, original(table)} {
		if SameTable(rule, name) || IsGlob(rule) && globCovers(rule, name) {
			return true
		}
	}
	return false
}

// globCovers reports whether a glob matches a name, with or without its leading schemas and folders.
func globCovers(glob, name string) bool {
	for !Match(glob, name, '*', '?') {
		separator := strings.IndexAny(name, `./\`)
		if separator < 0 {
			return false
		}
		name = name[separator+1:]
	}
	return true
}

// IsGlob reports whether a table's name has a * or a ?.
func IsGlob(table string) bool { return strings.ContainsAny(table, "*?") }

// copyMarks are what browsers, Finder, Explorer and cloud drives add to a name.
var copyMarks = sync.OnceValue(func() *regexp.Regexp {
	const (
		before = `copy of |コピー ~ `
		after  = ` ?\(\d+\)|(?: - | )(?:copy|コピー|複製|副本|拷貝)(?: \d+)?| ?の(?:コピー|副本) ?\d*| ?的副本`
	)
	return regexp.MustCompile(`^(?:` + before + `)*(.+?)(?:` + after + `)*(\.\w+)$`)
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
	p := []rune(pattern)
	t := []rune(text)
	i := 0          // the position in p, as j is in t
	afterMany := -1 // the position in p after the latest many
	manyEnd := 0    // the position in t up to which that many has matched
	for j := 0; j < len(t); {
		switch {
		case i < len(p) && p[i] == many:
			i++
			afterMany = i
			manyEnd = j
		case i < len(p) && (p[i] == one || p[i] == t[j]):
			i++
			j++
		case afterMany >= 0: // backtrack: many takes one more character
			manyEnd++
			i = afterMany
			j = manyEnd
		default:
			return false
		}
	}
	return strings.Trim(string(p[i:]), string(many)) == ""
}
