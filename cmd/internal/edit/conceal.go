package edit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// These work a line at a time, since the text that needs mending may not parse.
var (
	header     = regexp.MustCompile(`^\s*\[+\s*["']?([\w-]+)[\pL\pN_."' *-]*\]*\s*`)
	ours       = regexp.MustCompile(`^(redaction|db_sources|files|delegation|acp)$`)
	credential = regexp.MustCompile(`(?i)(url|enc|dsn|key|vault|token|secret|pass|password|pwd)["']?\s*[=:]|://|:\S*@|v1:|[\w+/-]{40}`)
	// In a table that is meant for a credential, even a misspelt key may hold it.
	guarded   = regexp.MustCompile(`^\W*(db_sources|redaction\W+models)`)
	harmless  = regexp.MustCompile(`^\s*(label|driver|allowed_tables|max_rows|timeout_ms|role|respect_privileges|model)\s*=`)
	reference = regexp.MustCompile(`^\s*\w+\s*=\s*"(secret://[\w/.-]+|sqlite|memory)"\s*$`)
	keyName   = regexp.MustCompile(`^\s*[a-z_]{1,32}\s*=`)
	standIn   = regexp.MustCompile(`^(# )?.*«hidden line (\d+)»\s*$`)
)

// Conceal returns a config with a stand-in for each line that may hold a
// credential, and for all that is in tables which are not ours. Lines keep their numbers.
func Conceal(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var inOurs, inGuarded, inString bool
	for i, line := range lines {
		rest, shown := line, inOurs && (!inGuarded || harmless.MatchString(line) || reference.MatchString(line))
		if m := header.FindStringSubmatch(line); m != nil && !inString {
			rest = line[len(m[0]):]
			inOurs, inGuarded = ours.MatchString(m[1]), guarded.MatchString(line)
			shown = inOurs || rest == "" && !strings.ContainsAny(line, `"'`) // with quotes it may be a list of values
		}
		shown = shown && !inString && (!credential.MatchString(rest) || reference.MatchString(rest))
		if shown && utf8.ValidString(line) && !standIn.MatchString(line) || strings.TrimSpace(line) == "" {
			continue
		}
		lines[i] = fmt.Sprintf("«hidden line %d»", i+1)
		if key := keyName.FindString(line); key != "" && !inString {
			lines[i] = key + " " + lines[i]
		}
		if (strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1 {
			inString = !inString
		}
	}
	return strings.Join(lines, "\n")
}

// Reveal puts the original's lines back for the stand-ins of an edited
// [Conceal], with its line endings. "# " before a stand-in comments its line out.
func Reveal(edited, original string) string {
	old := strings.Split(strings.ReplaceAll(original, "\r\n", "\n"), "\n")
	lines := strings.Split(strings.ReplaceAll(edited, "\r\n", "\n"), "\n")
	for i, line := range lines {
		if m := standIn.FindStringSubmatch(line); m != nil {
			if n, _ := strconv.Atoi(m[2]); n >= 1 && n <= len(old) {
				lines[i] = m[1] + old[n-1]
			}
		}
	}
	if strings.Contains(original, "\r\n") {
		return strings.Join(lines, "\r\n")
	}
	return strings.Join(lines, "\n")
}
