package edit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Conceal and Reveal work a line at a time, since the config that needs repair may not parse.
var (
	tableHeader = regexp.MustCompile(`^\s*\[+\s*["']?([\w-]+)[\pL\pN_."' *-]*\]*\s*`)
	ownTable    = regexp.MustCompile(`^(redaction|db_sources|files|delegation|acp)$`)
	credential  = regexp.MustCompile(`(?i)(url|enc|dsn|key|vault|token|secret|pass|password|pwd)["']?\s*[=:]` +
		`|://|:\S*@|v1:|[\w+/-]{40}`)

	// In a table that is meant for a credential, even a misspelt key may hold it.
	// So only a harmless key, or a reference to a secret, is shown there.
	credentialTable = regexp.MustCompile(`^\W*(db_sources|redaction\W+models)`)
	harmlessKey     = regexp.MustCompile(
		`^\s*(label|driver|allowed_tables|max_rows|timeout_ms|role|respect_privileges|model)\s*=`)
	reference = regexp.MustCompile(`^\s*\w+\s*=\s*"(secret://[\w/.-]+|sqlite|memory)"\s*$`)

	keyName     = regexp.MustCompile(`^\s*[a-z_]{1,32}\s*=`)
	anyKey      = regexp.MustCompile(`=\s*$`)
	placeholder = regexp.MustCompile(`^(.*?)«hidden line (\d+)»(.*)$`)
)

// Conceal returns a config with a placeholder for each line that may hold a credential,
// and for every line in a table that is not redactkit's. Lines keep their numbers.
func Conceal(text string) string {
	lines := splitLines(text)
	var c concealer
	for i, line := range lines {
		c.trackTable(line)
		if c.mayShow(line) {
			continue
		}
		lines[i] = fmt.Sprintf("«hidden line %d»", i+1)
		if key := keyName.FindString(line); key != "" && !c.inString {
			lines[i] = key + " " + lines[i]
		}
		if (strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1 {
			c.inString = !c.inString
		}
	}
	return strings.Join(lines, "\n")
}

// A concealer knows where in the config the current line stands.
type concealer struct {
	inOwnTable        bool
	inCredentialTable bool
	inString          bool // inside a multi-line string whose first line was hidden
}

func (c *concealer) trackTable(line string) {
	if m := tableHeader.FindStringSubmatch(line); m != nil && !c.inString {
		c.inOwnTable = ownTable.MatchString(m[1])
		c.inCredentialTable = credentialTable.MatchString(line)
	}
}

func (c *concealer) mayShow(line string) bool {
	if strings.TrimSpace(line) == "" {
		return true
	}
	if c.inString || !utf8.ValidString(line) || placeholder.MatchString(line) {
		return false
	}
	header := tableHeader.FindString(line)
	rest := line[len(header):]
	switch {
	case !c.inOwnTable:
		// Only a bare header is shown. With quotes it may be a line of a list of values.
		return rest == "" && !strings.ContainsAny(line, `"'`)
	case reference.MatchString(rest):
		return true
	case c.inCredentialTable && header == "" && !harmlessKey.MatchString(line):
		return false
	}
	return !credential.MatchString(rest)
}

// Reveal undoes [Conceal] in an edited config, and gives it the original's line endings. A placeholder
// after a key stands for the hidden value, and any other for the whole line, so what was typed around
// it is kept. Reveal refuses to put a hidden value under a key that would show it.
func Reveal(edited, original string) (string, error) {
	old := splitLines(original)
	lines := splitLines(edited)
	var renamed []int
	for i, line := range lines {
		m := placeholder.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		before := m[1]
		n, _ := strconv.Atoi(m[2])
		if n < 1 || n > len(old) {
			return "", fmt.Errorf("line %d stands for a hidden line that the config does not have", i+1)
		}
		hidden := old[n-1]
		key := keyName.FindString(hidden)
		if kept, ok := strings.CutSuffix(before, key+" "); ok && key != "" {
			before = kept
		} else if anyKey.MatchString(before) {
			hidden = strings.TrimSpace(hidden[len(key):])
			renamed = append(renamed, i)
		}
		lines[i] = before + hidden + m[3]
	}
	concealed := splitLines(Conceal(strings.Join(lines, "\n")))
	for _, i := range renamed {
		if !placeholder.MatchString(concealed[i]) {
			return "", fmt.Errorf("line %d gives a hidden value a key that would show it; type the value in", i+1)
		}
	}
	if strings.Contains(original, "\r\n") {
		return strings.Join(lines, "\r\n"), nil
	}
	return strings.Join(lines, "\n"), nil
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
