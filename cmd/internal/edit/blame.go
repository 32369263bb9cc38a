package edit

import (
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// Lines is a range of a file's lines, counted from 1, with both ends in it.
type Lines struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// A statement is a table's header, or a key with its value.
type statement struct {
	Lines
	isHeader bool
	isBroken bool // it does not parse, even alone
}

var (
	statementStart = regexp.MustCompile(`^\s*(?:\[|[\pL\pN_."' *-]+=)`)
	innerHeader    = regexp.MustCompile(`^\s*\[+[^.\]]*\.`)
	profilesKey    = regexp.MustCompile(`^\s*(?:redaction\s*\.\s*)?profiles\s*=`)
)

// maxStatementLines bounds the search for the end of a statement.
const maxStatementLines = 500

// Blame takes the line at which a mistake in a TOML text was reported. It returns the line that is at
// fault, since an unclosed bracket or quote is noticed only further down, and the lines to comment out to
// be rid of the mistake. They are nil if that would take good settings with it: a whole top-level table,
// the keys under a broken header, or the list of profiles.
func Blame(text string, line int) (int, *Lines) {
	lines := splitLines(text)
	all := statements(lines)
	for i, s := range all {
		isAtFault := s.isBroken && s.First <= line || s.First <= line && line <= s.Last
		if !isAtFault {
			continue
		}
		if line > s.Last {
			line = s.First
		}
		first := lines[s.First-1]
		switch {
		case profilesKey.MatchString(first), s.isHeader && (s.isBroken || !innerHeader.MatchString(first)):
			return line, nil
		case s.isHeader:
			s.Last = tableEnd(lines, all[i:])
		}
		return line, &s.Lines
	}
	return line, nil
}

// tableEnd returns the last line of the table whose header is the first statement, with the tables below it.
func tableEnd(lines []string, from []statement) int {
	name, _, _ := strings.Cut(strings.TrimSpace(lines[from[0].First-1]), "]")
	last := from[0].Last
	for _, s := range from[1:] {
		if s.isHeader && !strings.HasPrefix(strings.TrimSpace(lines[s.First-1]), name+".") {
			break
		}
		last = s.Last
	}
	return last
}

// statements cuts a text that may not parse into statements.
func statements(lines []string) (all []statement) {
	for at := 0; at < len(lines); at++ {
		if isBlank(lines[at]) {
			continue
		}
		end, parses := statementEnd(lines, at)
		isHeader := strings.HasPrefix(strings.TrimSpace(lines[at]), "[")
		all = append(all, statement{Lines: Lines{First: at + 1, Last: end}, isHeader: isHeader, isBroken: !parses})
		at = end - 1
	}
	return all
}

// statementEnd returns the index after the fewest lines from start that parse. If none do, the statement
// ends where another seems to begin.
func statementEnd(lines []string, start int) (end int, parses bool) {
	for end := start + 1; end <= min(len(lines), start+maxStatementLines); end++ {
		var mistakes tomlfile.Mistakes
		tomlfile.Parse("", []byte(strings.Join(lines[start:end], "\n")+"\n"), &mistakes)
		if len(mistakes) == 0 {
			return end, true
		}
	}
	end = start + 1
	for next := end; next < len(lines) && !statementStart.MatchString(lines[next]); next++ {
		if !isBlank(lines[next]) {
			end = next + 1
		}
	}
	return end, false
}

// isBlank reports whether a line is empty or only a comment.
func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}
