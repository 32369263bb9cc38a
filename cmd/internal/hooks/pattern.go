package hooks

import (
	"bytes"
	"os"
	"regexp"
	"strings"
)

// maxSearchedBytes is the largest table that a pattern is tried on.
const maxSearchedBytes = 64 << 20

// A flavour is a syntax of search patterns.
type flavour uint8

const (
	basic flavour = iota
	extended
	fixed
)

// patternPart is an escape, a bracket expression, or one other character.
var patternPart = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|.`)

// widened returns a Go pattern that matches at least what a search's own does. Programs
// differ on what a letter or a word is, so any character stands for a class.
func widened(pattern string, syntax flavour) string {
	if syntax == fixed {
		return regexp.QuoteMeta(pattern)
	}
	return patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		name, isEscape := strings.CutPrefix(part, `\`)
		switch {
		case isEscape && strings.Contains("bB<>AZz`'", name):
			return "(?:)"
		case isEscape && strings.Contains("wWdDsS", name):
			return "."
		case len(part) > 2 && part[0] == '[' && (part[1] == '^' || strings.ContainsAny(part[1:], `\[`)):
			return "."
		case syntax == basic && isEscape && strings.Contains("|+?(){}", name):
			return name
		case syntax == basic && strings.Contains("|+?(){}", part):
			return `\` + part
		}
		return part
	})
}

// matcher returns nil if the lines that the search prints cannot be told from its patterns.
func (s search) matcher() *regexp.Regexp {
	var choices []string
	for _, pattern := range s.patterns {
		for line := range strings.SplitSeq(pattern, "\n") {
			choices = append(choices, "(?:"+widened(line, s.flavour)+")")
		}
	}
	if choices == nil || s.isOpaque {
		return nil
	}
	matcher, _ := regexp.Compile("(?im)" + strings.Join(choices, "|")) // nil for a syntax that Go lacks
	return matcher
}

// mayMatch reports whether a file could have a match. In doubt it says yes.
func mayMatch(matcher *regexp.Regexp, path string) bool {
	info, err := os.Stat(path)
	if matcher == nil || err != nil || !info.Mode().IsRegular() || info.Size() > maxSearchedBytes {
		return true
	}
	text, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(text, 0) >= 0 { // ripgrep decodes UTF-16
		return true
	}
	plain := bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r"), nil)
	return matcher.Match(text) || len(plain) < len(text) && matcher.Match(plain)
}
