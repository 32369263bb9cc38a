package credfile

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A Value is a range of a text that is to be masked.
type Value struct {
	Start, End int
	// Text is what the range says. It differs from the range's bytes only in JSON.
	Text string
}

var (
	// margin is what tools put before a file's line: its number, or a diff's sign.
	margin = regexp.MustCompile(`^(?:Output: ?|\x{FEFF})?(?:\s*(?:L|Line )?\d+(?:\t|: ?|-|→|\| ?))?\x{FEFF}?`)
	// grepMargin starts with the file's name.
	grepMargin = regexp.MustCompile(`^(?:Output: ?)?([^\s:=]+?)(?::\d+:|-\d+-|:)`)
	// heading names the file that the lines after it are from.
	heading = regexp.MustCompile(`^(?:(?:File: |==> |\+\+\+ |--- |Content from @|<path>)(\S+?)(?::| <==| ---|</path>)?` +
		`|([^\s=]*[./][^\s=]+?):?)\s*$`)

	keyPatterns = map[Format]*regexp.Regexp{
		Dotenv: regexp.MustCompile(`^[+<>-]?\s*(?:#\s*)?(?:export\s+)?` +
			`(?:([A-Za-z_][\w.-]*)=|([A-Z_][A-Z0-9_]*)\s*=)[ \t]*`),
		INI:    regexp.MustCompile(`^[+<>-]?\s*(?:[#;]\s*)?([\w@/][\w./:@-]*)[ \t]*=[ \t]*`),
		Colon:  regexp.MustCompile(`^[+<>]?[\s-]*(?:"([\w.-]+)"\s*:[ \t]*|([\w.-]+):[ \t]+)`),
		pgpass: regexp.MustCompile(`^[^:#\s]+:(?:\d+|\*):[^:]+:[^:]+:()`),
	}
	netrcValue    = regexp.MustCompile(`\b(?:login|password|account)\s+(\S+)`)
	inlineComment = regexp.MustCompile(`\s+#.*$`)
	// expression is what a source file assigns, where one command printed both.
	expression = regexp.MustCompile(`^[A-Za-z_][\w.]*[(\[].*[)\](,]$|^[\w.]+\($`)
)

// Values finds the values in a text. It is a file of the given format, perhaps with line
// numbers, or with None a search's output, in which lines of such a file may stand.
func Values(text string, format Format) []Value {
	r := reader{text: text, format: format}
	for r.next < len(text) {
		start, end := r.nextLine()
		line := text[start:end]
		if match := heading.FindStringSubmatch(line); match != nil && (match[1] != "" || format == None) {
			r.format = FormatOf(match[1] + match[2])
			continue
		}
		if match := grepMargin.FindStringSubmatch(line); match != nil && FormatOf(match[1]) != None {
			r.readLine(start+len(match[0]), end, FormatOf(match[1]))
		} else if r.format != None {
			r.readLine(start+len(margin.FindString(line)), end, r.format)
		}
	}
	return r.values
}

type reader struct {
	text   string
	next   int    // where the next line starts
	format Format // of the lines that name no file
	values []Value
}

func (r *reader) nextLine() (start, end int) {
	start = r.next
	line, _, _ := strings.Cut(r.text[start:], "\n")
	r.next = start + len(line) + 1
	return start, start + len(strings.TrimRight(line, " \t\r"))
}

func (r *reader) add(start, end int) {
	if start < end {
		r.values = append(r.values, Value{Start: start, End: end, Text: r.text[start:end]})
	}
}

func (r *reader) readLine(start, end int, format Format) {
	line := r.text[start:end]
	if format == netrc {
		for _, match := range netrcValue.FindAllStringSubmatchIndex(line, -1) {
			r.add(start+match[2], start+match[3])
		}
		return
	}
	match := keyPatterns[format].FindStringSubmatch(line)
	if match == nil {
		return
	}
	key := strings.Join(match[1:], "")
	start += len(match[0])
	value := r.text[start:end]
	switch {
	case value == "":
	case format == pgpass:
		r.add(start, end)
	case strings.ContainsAny(value[:1], "\"'`"):
		r.readQuoted(key, start, end, format == Colon && match[1] != "")
	case strings.HasSuffix(match[0], " ") && expression.MatchString(value):
	default:
		value = inlineComment.ReplaceAllString(value, "")
		if format == Colon {
			value = strings.TrimSuffix(value, ",")
		}
		isJSONNumber := format == Colon && match[1] != ""
		if !isHarmless(key, value) && !strings.HasPrefix(value, "# ") && !isJSONNumber {
			r.add(start, start+len(value))
		}
	}
}

// closingQuote returns the offset of the quote that ends a value in a line, or -1. A quote
// that more of the value follows, as in 'it'\”s', does not.
func closingQuote(line string, quote byte) int {
	for i := range len(line) {
		if line[i] != quote {
			continue
		}
		rest := strings.TrimLeft(line[i+1:], " \t,;")
		if rest == "" || rest[0] == '#' && len(rest) < len(line[i+1:]) {
			return i
		}
	}
	return -1
}

func (r *reader) readQuoted(key string, start, end int, isJSON bool) {
	quote := r.text[start]
	length := closingQuote(r.text[start+1:end], quote)
	if length < 0 {
		r.readOtherLines(start+1, end, quote)
		return
	}
	value := Value{Start: start + 1, End: start + 1 + length, Text: r.text[start+1 : start+1+length]}
	if isJSON && json.Unmarshal([]byte(r.text[start:value.End+1]), &value.Text) != nil {
		return // several members on a line, which the rules read
	}
	if !isHarmless(key, value.Text) {
		r.values = append(r.values, value)
	}
}

// maxValueLines bounds the search for a closing quote.
const maxValueLines = 200

// readOtherLines reads a value of several lines, line by line, since numbers may stand between them.
func (r *reader) readOtherLines(start, end int, quote byte) {
	if strings.Contains(r.text[start:end], "PRIVATE KEY-----") { // which the rules know by this line
		return
	}
	r.add(start, end)
	before := *r
	for lines := 0; lines < maxValueLines && r.next < len(r.text); lines++ {
		start, end = r.nextLine()
		start += len(margin.FindString(r.text[start:end]))
		line := r.text[start:end]
		if keyPatterns[Dotenv].MatchString(line) && strings.Count(line, string(quote)) > 1 {
			break // another key's value: the first quote was never closed
		}
		if length := closingQuote(line, quote); length >= 0 {
			r.add(start, start+length)
			return
		}
		r.add(start, end)
	}
	*r = before
}
