package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// maxDepth bounds the nesting that readers follow. Anything deeper is read as part of the last level.
const maxDepth = 64

// inBrackets is the indent of a level that a bracket opened on the current line.
const inBrackets = -1

// A level is a record that is still being read.
type level struct {
	name     string    // the key that it stands under, if any
	key      *scan.Key // that key, once a field has needed it
	typeName string
	indent   int
	first    int // the index of its first field
	// data has the fields under its key "data", which are secrets if its kind turns out to be Secret.
	data []Field
}

// A pairReader reads key, separator, value: config formats, logs, headers, query strings, printed objects,
// assignments in code and labels in prose. Indents nest records across lines, and brackets within one.
type pairReader struct {
	sink   *Sink
	text   string
	levels []level
	fields []Field // of all the open levels
	opener level   // what the last line left open for more deeply indented ones
	open   openValue
}

// A pairRoom saves a [pairReader] allocating anything for a short text.
type pairRoom struct {
	levels [4]level
	fields [8]Field
}

// closingLabel ends a label in Japanese and Chinese forms: 【氏名】山田.
const closingLabel = "】"

func readPairs(text string, sink *Sink) {
	room := sink.pairRoom
	defer func() { *room = pairRoom{} }()
	r := pairReader{sink: sink, text: text, levels: room.levels[:1], fields: room.fields[:0]}
	nextColon := -1
	nextEquals := -1
	nextLabel := -1
	nextArrow := -1
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		if nextColon < start {
			nextColon = indexFrom(text, start, ':')
		}
		if nextEquals < start {
			nextEquals = indexFrom(text, start, '=')
		}
		if nextLabel < start {
			nextLabel = indexEnd(text, start, closingLabel)
		}
		if nextArrow < start {
			nextArrow = indexEnd(text, start, arrow)
		}
		r.readLine(start, end, min(nextColon, nextEquals, nextLabel, nextArrow) < end)
		start = end + 1
	}
	for len(r.levels) > 0 {
		r.pop()
	}
}

// arrow parts a key from its value as Scala prints a map.
const arrow = " ->"

// indexEnd returns the offset of the last byte of the next separator, or the text's length. It searches for that
// byte, since the first is a space, or starts every kana too.
func indexEnd(text string, at int, separator string) int {
	for ; at < len(text); at++ {
		at = indexFrom(text, at, separator[len(separator)-1])
		if at < len(text) && strings.HasSuffix(text[:at+1], separator) {
			return at
		}
	}
	return len(text)
}

func (r *pairReader) top() *level { return &r.levels[len(r.levels)-1] }

func (r *pairReader) push(l level) {
	if len(r.levels) < maxDepth {
		l.first = len(r.fields)
		r.levels = append(r.levels, l)
	}
}

func (r *pairReader) pop() {
	r.endRecord()
	r.levels = r.levels[:len(r.levels)-1]
}

// endRecord hands over the fields of the innermost level, which stays open for the next record.
func (r *pairReader) endRecord() {
	top := r.top()
	if top.first < len(r.fields) {
		r.sink.Record(top.typeName, r.fields[top.first:])
		if top.data != nil {
			r.sink.addSecretData(r.fields[top.first:], top.data)
		}
		r.fields = r.fields[:top.first]
	}
	top.data = nil
}

func (r *pairReader) readLine(start, end int, hasSeparator bool) {
	for end > start && r.text[end-1] <= ' ' {
		end--
	}
	text := r.text[:end]
	start += skipToolPrefix(text[start:])
	if r.open.key != nil && r.continueValue(text, start, hasSeparator) {
		return
	}
	content := markerBytes.skip(text, start)
	if content == end {
		for text[start:] == "---" && len(r.levels) > 1 { // the next YAML document
			r.pop()
		}
		if r.top().data == nil || end > start {
			r.endRecord()
		}
		return
	}
	indent := content - start
	if text[start] == '+' || text[start] == '-' && byteAt(text, start+1) != ' ' {
		indent = max(indent, 1) // a diff's mark stands where other lines have a space
	}
	for r.top().indent > indent {
		r.pop()
	}
	if !hasSeparator {
		r.readKeyless(text, content)
		return
	}
	if indent > r.top().indent {
		r.opener.indent = indent
		r.push(r.opener)
	} else if indent >= 2 && text[content-2:content] == "- " && !isLabelStart(text[content]) {
		r.endRecord() // the next item of a YAML list; a capital starts a bullet of one record
	}
	r.readPairs(text, content, indent)
}

func isLabelStart(c byte) bool { return isUpper(c) || !isASCII(c) }

// readKeyless reads a line without a separator. It may open a record, as `User {` and `[customer]` do.
func (r *pairReader) readKeyless(text string, content int) {
	line := text[content:]
	if line != "(" && line != "{" { // PHP and C# put the bracket on a line of its own
		r.opener = level{}
	}
	switch last := len(line) - 1; {
	case last == 0:
	case strings.HasPrefix(line, `variable "`): // Terraform's, whose value is its default
		r.opener.name, _, _ = strings.Cut(line[len(`variable "`):], `"`)
	case line[last] == '{' || line[last] == '(':
		r.opener.typeName = wordBefore(line, last)
	case line[last] == ']' && line[0] == '[':
		r.endRecord()
		r.top().typeName = wordBefore(line, len(strings.TrimRight(line, "]")))
	case r.opensBelowLabel(line):
	default:
		readDirective(text, content, r.sink)
	}
}

// wordBefore returns the identifier that ends at an offset, or one space before it.
func wordBefore(text string, end int) string {
	if byteAt(text, end-1) == ' ' {
		end--
	}
	start := end
	for start > max(end-longestLabel, 0) && identifierBytes[text[start-1]] {
		start--
	}
	return text[start:end]
}

var pairSigns = newByteSet(":={[()]}<>" + closingLabel[2:])

// readPairs reads one line, which is text[content:].
func (r *pairReader) readPairs(text string, content, indent int) {
	var last pair
	count := 0
	for at := pairSigns.find(text, content); at < len(text); at = pairSigns.find(text, at) {
		sign := text[at]
		if sign == '>' && strings.HasSuffix(text[:at+1], arrow) && at > content+1 {
			sign = '-'
		}
		switch sign {
		case '<':
			if isLetter(byteAt(text, at+1)) {
				r.push(level{indent: inBrackets, typeName: text[at+1 : identifierBytes.skip(text, at+1)]})
			}
			at++
		case '{', '[', '(':
			r.openBracket(text, at, &last)
			at++
		case '}', ']', ')', '>':
			if r.top().indent == inBrackets && text[at-min(at, 1)] != '=' {
				r.pop()
			}
			at++
		default:
			var p pair
			if !p.read(text, content, at) {
				at++
				continue
			}
			last = p
			count++
			at = r.addField(text, &p, indent)
		}
	}
	r.opener = level{}
	if last.value == len(text) || last.separator == "=>" && hasAnySuffix(text, "Array", "Object") {
		r.opener.name = last.name
	}
	if r.top().indent == inBrackets {
		r.opener = *r.top()
	}
	if r.top().indent == inBrackets && r.top().first < len(r.fields) {
		r.top().indent = indent + 1 // the record goes on in the lines below
		r.levels[len(r.levels)-1].data = nil
		r.flattenBrackets()
		return
	}
	for r.top().indent == inBrackets {
		r.pop()
	}
	if count > 2 && last.isTight {
		r.endRecord() // a line of a log
	}
}

// flattenBrackets makes the brackets that a line left open last as long as its innermost one.
func (r *pairReader) flattenBrackets() {
	for i := len(r.levels) - 2; r.levels[i].indent == inBrackets; i-- {
		r.levels[i].indent = r.top().indent
	}
}

var typeNameBytes = newByteSet(alphanumerics + "_.&*:#<")

// openBracket opens a level, under the last pair's key if the bracket is, or ends the type of, its value.
func (r *pairReader) openBracket(text string, at int, last *pair) {
	l := level{indent: inBrackets, typeName: wordBefore(text, at)}
	isNear := last.name != "" && last.value <= at && at-last.value <= longestLabel
	if isNear && skipBlanks(text, typeNameBytes.skip(text[:at], last.value)) == at {
		l.name = last.name
	} else if top := r.top(); top.indent == inBrackets && l.typeName == "" && text[at] == '{' {
		l.name = top.name // an object in a list
	}
	r.push(l)
}

// addField reads a pair's value if its key matters, and returns where to look for the next pair.
func (r *pairReader) addField(text string, p *pair, indent int) int {
	top := r.top()
	if top.key == nil && top.name != "" {
		top.key = r.sink.Key(nil, top.name)
	}
	key := r.sink.Key(top.key, p.name)
	isData := top.key.Is(scan.DataPart) && len(r.levels) > 1
	if !matters(key) && !isData {
		return p.value
	}
	r.open = openValue{key: key, indent: indent, isData: isData}
	if r.open.opens(text, p) {
		if key.Evidence {
			r.fields = append(r.fields, Field{Key: key})
		}
		return len(text)
	}
	r.open = openValue{}
	first := len(r.fields)
	r.fields = r.sink.appendValue(r.fields, text, *p, key)
	if isData {
		r.addData(r.fields[first:]...)
	}
	if last := r.fields[len(r.fields)-1]; last.Syntax == scan.Quoted && last.End == len(text) && p.startsLine {
		r.open = r.unclosedString(last)
	}
	// A value may hold further pairs, but a long one is not read again for each.
	return max(p.value, r.fields[len(r.fields)-1].End-longestUnquoted)
}

// addData keeps fields that stand under "data" for the record that has that key.
func (r *pairReader) addData(fields ...Field) {
	if parent := len(r.levels) - 2; parent >= 0 {
		r.levels[parent].data = append(r.levels[parent].data, fields...)
	}
}
