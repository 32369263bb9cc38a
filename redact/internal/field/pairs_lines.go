package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An openValue is a key whose value is on the lines below it.
type openValue struct {
	key    *scan.Key // nil if there is none
	indent int       // of the key
	isData bool      // the key stands under "data"
	// isBlock is set where every deeper line is the value's, as in YAML's block scalars.
	isBlock bool
	isList  bool // a bracket is open
	// closer ends a value that is not marked by its indent, such as TOML's """.
	closer string
	lines  int
	// isBelowLabel is set if nothing but its place says that the next line is a value.
	isBelowLabel bool
}

// mostUnmarkedLines bounds a value whose closer may never come.
const mostUnmarkedLines = 100

// opens reports whether a pair's value starts on the next line, and notes how it will end.
func (v *openValue) opens(text string, p *pair) bool {
	switch rest := text[p.value:]; rest {
	case "":
		return true
	case "[", "(", "Some(":
		v.isList = true
		return true
	case `"""`, "'''":
		v.closer = rest
		return true
	default:
		if tag, ok := strings.CutPrefix(rest, "<<"); ok && len(tag) > 2 && len(tag) < 16 {
			v.closer = strings.Trim(tag, `-~'"`)
			return v.closer != "" && isIdentifier(v.closer)
		}
		rest = strings.TrimPrefix(rest, "!!binary ")
		v.isBlock = rest != "" && len(rest) <= 3 && (rest[0] == '|' || rest[0] == '>') && strings.Trim(rest[1:], "+-0123456789") == ""
		return v.isBlock
	}
}

// opensBelowLabel notes a label that has a line to itself and no colon, as in the text of a web page or a PDF
// form, or R's $last_name. It reports whether the line is one.
func (r *pairReader) opensBelowLabel(line string) bool {
	const longest = 24
	if len(line) > longest || !isLabelStart(line[0]) && line[0] != '$' || strings.Count(line, " ") > 2 || countDigits(line) > 0 {
		return false
	}
	if strings.ContainsAny(line, ".,;()|\t") {
		return false
	}
	key := r.sink.Key(nil, line)
	if !key.IsCue() {
		return false
	}
	r.open = openValue{key: key, isBelowLabel: true}
	return true
}

// addBelowLabel adds the line below a label, unless it reads as another label or as a sentence.
func (r *pairReader) addBelowLabel(text string, at int, key *scan.Key) {
	if strings.HasPrefix(text[at:], `[1] "`) {
		r.fields = appendVector(r.fields, text, at+len("[1] "), key)
		return
	}
	value := text[at:]
	if value == "" || len(value) > longestLabel || isSentence(value) || hasAnySuffix(value, ".", "?", ",") || isRule(value) {
		return
	}
	word, _, _ := strings.Cut(value, " ")
	if !isExpression(word) && !r.sink.isLabel(value) && !r.sink.isCodeAround(at) {
		r.fields = append(r.fields, Field{Key: key, Start: at, End: len(text), Syntax: scan.Inline})
	}
}

// unclosedString returns the open value for a string that runs to the end of its line, if a line soon after closes it.
func (r *pairReader) unclosedString(f Field) openValue {
	quote := r.text[f.Start-1]
	rest := r.text[f.End:min(f.End+longestQuoted/4, len(r.text))]
	end := strings.IndexByte(rest, quote)
	if next := byteAt(rest, end+1); !f.Key.IsCue() || end < 0 || next > ' ' || strings.Contains(rest[:end], ": ") {
		return openValue{}
	}
	return openValue{key: f.Key, closer: string(quote)}
}

var indentBytes = newByteSet(" \t")

// continueValue reads a line as part of the open value, and reports whether that is all there is to it.
func (r *pairReader) continueValue(text string, start int, hasSeparator bool) bool {
	v := &r.open
	content := indentBytes.skip(text, start)
	if c := byteAt(text, start); v.indent > 0 && (c == '+' || c == '-' || c == '>') && isBlank(byteAt(text, start+1)) {
		if after := indentBytes.skip(text, start+1); after-start > v.indent {
			content = after // past a diff's mark
		}
	}
	v.lines++
	isDeeper := content-start > v.indent
	f := Field{Key: v.key, Start: content, End: len(text), Syntax: scan.Quoted}
	switch {
	case v.isBelowLabel:
		if !hasSeparator {
			r.addBelowLabel(text, content, v.key)
		}
	case v.closer != "":
		cut := strings.Index(text[content:], v.closer)
		if cut >= 0 {
			f.End = content + cut
		}
		r.addLine(f)
		if cut >= 0 || v.lines == mostUnmarkedLines {
			*v = openValue{}
		}
		return false
	case v.isBlock && (isDeeper || content == len(text)):
		r.addLine(f)
		return false
	case v.isBlock || content == len(text):
	case strings.HasPrefix(text[content:], "- ") && content-start >= v.indent-1 && !hasKey(text, content+2, hasSeparator):
		r.addItem(text, content+2)
		return !hasSeparator
	case (isDeeper && v.isList || v.lines == 1) && !hasKey(text, content, hasSeparator):
		r.addItem(text, content)
		if !isDeeper {
			*v = openValue{}
		}
		return !hasSeparator && isDeeper && !hasAnySuffix(text, "{", "(")
	}
	*v = openValue{}
	return false
}

// hasKey reports whether a line starts with a pair of its own.
func hasKey(text string, at int, hasSeparator bool) bool {
	if !hasSeparator || at >= len(text) {
		return false
	}
	if isQuote(text[at]) {
		after := skipBlanks(text, min(closingQuote(text, at)+1, len(text)))
		return byteAt(text, after) == ':' || byteAt(text, after) == '='
	}
	return !strings.HasPrefix(text[at:], "string(")
}

// addItem adds the value that fills a line below its key.
func (r *pairReader) addItem(text string, at int) {
	p := pair{name: r.open.key.Words(), separator: ":", value: skipBlanks(text, at), start: at, startsLine: true}
	if p.name == "" || strings.HasPrefix(text[p.value:], `"""`) { // a docstring
		return
	}
	var buffer [4]Field
	for _, f := range r.sink.appendValue(buffer[:0], text, p, r.open.key) {
		// Under a label with no indent or bullet there may as well be the next sentence.
		if f.Syntax == scan.Setting && !isBlank(byteAt(text, at-1)) {
			f.Syntax = scan.Inline
		}
		r.addLine(f)
	}
}

func (r *pairReader) addLine(f Field) {
	r.fields = append(r.fields, f)
	if r.open.isData {
		r.addData(f)
	}
}

// readDotted reads a line in which a row of dots leads from a label to its value, and reports whether it is one.
func readDotted(text string, at int, sink *Sink) bool {
	dots := indexFrom(text[:min(len(text), at+longestLabel)], at, '.')
	if !strings.HasPrefix(text[dots:], "....") {
		return false
	}
	start := len(text) - len(strings.TrimLeft(text[dots:], ". "))
	// A table of contents has a page's number there.
	if f, ok := sidewaysField(sink, cell{at, dots}, cell{start, len(text)}); ok && len(text)-start > len("100") {
		sink.Add(f)
	}
	return true
}

// directiveWords come before a key and its value: ENV DB_PASSWORD x.
var directiveWords = wordSet("ENV ARG set setenv SetEnv SET setx define env fastcgi_param proxy_set_header")

// readDirective reads a line in which only a space parts a key from its value, as in redis.conf, a
// Dockerfile or .netrc.
func readDirective(text string, at int, sink *Sink) {
	if readDotted(text, at, sink) {
		return
	}
	end := keyBytes.skip(text, at)
	if end == at || !isBlank(byteAt(text, end)) {
		return
	}
	name := text[at:end]
	value := skipBlanks(text, end)
	switch {
	case name == "machine" || name == "default" || name == "login":
		cut := strings.Index(text[end:], " password ")
		if cut < 0 {
			return
		}
		name = "password"
		value = skipBlanks(text, end+cut+len(" password "))
		text = text[:indexFrom(text, value, ' ')]
	case strings.HasPrefix(text[value:], "REG_SZ "): // as Windows prints its registry
		value = skipBlanks(text, value+len("REG_SZ "))
	case len(name) <= len("proxy_set_header") && directiveWords[name]:
		end = keyBytes.skip(text, value)
		name = text[value:end]
		value = skipBlanks(text, end)
	}
	if value == end || value == len(text) || strings.IndexByte(text[value:], ' ') >= 0 {
		return
	}
	key := sink.Key(nil, name)
	word := strings.TrimSuffix(text[value:], ";")
	if !key.IsCue() || isQuote(text[value]) || isExpression(word) || scan.IsCodeWord(word) {
		return
	}
	f := Field{Key: key, Start: value, End: value + len(word), Syntax: scan.Inline}
	isSetting := strings.Contains(text[max(at-longestLabel, 0):value], "login ") || directiveWords[text[at:keyBytes.skip(text, at)]]
	if isSetting {
		f.Syntax = scan.Setting
	}
	if scan.IsRandom(word) || !sink.isCodeAround(value) && (isSetting || !scan.IsOrdinary(word) && word[len(word)-1] != '.') {
		sink.Add(f)
	}
}
