package field

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	longestLabel   = 64
	mostLabelWords = 4
)

// A pair is a key and its separator, as found in a line.
type pair struct {
	name      string
	separator string
	value     int // where the value starts
	start     int // where the key starts
	// isTight is set if no space follows the separator, and isSpaced if one stands on each side.
	isTight, isSpaced bool
	startsLine        bool
	hasQuotedKey      bool
	hasBracketedKey   bool
}

var keyBytes = newByteSet(alphanumerics + "_-.")

// read reads the pair whose separator is at text[at], in the line text[content:]. It reports whether there is one.
func (p *pair) read(text string, content, at int) bool {
	if text[at] == ':' && isDigit(byteAt(text, at-1)) && isDigit(byteAt(text, at-2)) && isDigit(byteAt(text, at+1)) {
		return false // a time of day
	}
	p.separator = separatorAt(text, at)
	if p.separator == "" {
		return false
	}
	end := at
	after := at + len(p.separator)
	if p.separator == closingLabel {
		end = at + 1 - len(closingLabel)
		after = at + 1
	}
	if p.separator == arrow {
		end = at + 1 - len(arrow)
		after = at + 1
	}
	if p.separator == "==" && byteAt(text, after) == '=' {
		after++
	}
	p.value = skipBlanks(text, after)
	// Markdown puts the colon of a bold label inside the stars as often as outside.
	if byteAt(text, after) == '*' && strings.HasPrefix(text[after:], "** ") {
		p.value = skipBlanks(text, after+2)
	}
	p.isTight = p.value == after
	if p.isTight && p.separator == ":" && byteAt(text, end-1) == ' ' && isLower(byteAt(text, after)) {
		return false // a symbol, as in Ruby's :name or reStructuredText's :func:
	}
	p.isSpaced = !p.isTight && isBlank(byteAt(text, end-1))
	for end > content && (isBlank(text[end-1]) || text[end-1] == '*' || text[end-1] == '.' || text[end-1:end+1] == "?=") {
		end--
	}
	if end <= content || !p.readKey(text, content, end) {
		return false
	}
	p.startsLine = p.start == content || p.start-content <= len("export ") && setters[text[content:p.start]]
	return p.name != "" && (!isDigit(p.name[0]) || p.hasBracketedKey)
}

// setters may stand before a key that starts its line.
var setters = map[string]bool{"export ": true, "ENV ": true, "ARG ": true, "set ": true, "$env:": true, "[": true}

// readKey reads the key that ends at an offset.
func (p *pair) readKey(text string, content, end int) bool {
	switch text[end-1] {
	case ']': // row["key"] =, user[key]= or [key] =>
		end = withoutOperator(text, content, end)
		if opening := len(strings.TrimRight(text[:end-1], "0123456789")) - 1; opening > content && text[opening] == '[' &&
			isLetter(text[opening-1]) { // char password[32] =
			end = opening
			break
		}
		p.hasBracketedKey = true
		end--
		end = len(strings.TrimSuffix(strings.TrimSuffix(text[:end], ":protected"), ":private"))
		from := max(content, end-longestLabel)
		if class := strings.LastIndex(text[from:max(from, end)], `":"`); class >= 0 { // ["key":"User":private]
			end = from + class + 1
		}
	case '}': // C#'s Password { get; set; } =
		from := max(content, end-longestLabel)
		if accessors := strings.LastIndex(text[from:end], " { get;"); accessors >= 0 {
			end = from + accessors
		}
	case ')': // Key (last_name)=(Lee), or a label with a note: Name (kana):
		from := max(content, end-longestLabel)
		opening := strings.LastIndexByte(text[from:end], '(')
		isComparison := p.separator == "=" && p.isSpaced && byteAt(text, p.value) == '\'' // lower(last_name) = 'lee'
		if byteAt(text, p.value) == '(' || isComparison {
			end--
		} else if opening > 0 && p.separator == ":" && (text[from+opening-1] == ' ' || !isASCII(text[from+opening-1])) {
			end = len(strings.TrimRight(text[:from+opening], " "))
		}
	case closingLabel[2]:
		end = len(strings.TrimSuffix(text[:end], closingLabel))
	}
	if end <= content {
		return false
	}
	if quote := text[end-1]; isQuote(quote) {
		from := max(content, end-longestLabel)
		opening := strings.LastIndexByte(text[from:max(from, end-1)], quote)
		if opening < 0 {
			return false
		}
		p.start = from + opening
		p.name = text[p.start+1 : end-1]
		p.hasQuotedKey = quote != '`'
		return true
	}
	p.start = keyStart(text, content, end)
	isLabel := p.separator == ":" && !p.isTight || !isASCII(text[end-1])
	if p.start < end && byteAt(text, p.start-1) == ' ' {
		if isLabel {
			p.start = labelStart(text, content, p.start)
		} else if strings.HasSuffix(text[content:end], " As String") { // Dim password As String = "x"
			end -= len(" As String")
			p.start = keyStart(text, content, end)
		} else if text[p.start:end] == "string" || text[p.start:end] == "str" { // var password string = "x"
			end = len(strings.TrimRight(text[:p.start], " :&"))
			p.start = keyStart(text, content, max(end, content))
		}
	}
	p.name = text[p.start:max(end, p.start)]
	return true
}

// filterOperators compare a field in a query string: filter[last_name][eq]=Lee, or last_name=eq.Lee.
var filterOperators = wordSet("eq eqi ne neq in like ilike contains containsi startsWith")

// withoutOperator returns the end of a bracketed key, not counting an operator after it.
func withoutOperator(text string, content, end int) int {
	from := max(content, end-longestLabel)
	cut := strings.LastIndex(text[from:end], "][")
	if cut < 0 || !filterOperators[strings.TrimLeft(text[from+cut+2:end-1], "$_")] {
		return end
	}
	return from + cut + 1
}

// separatorAt returns the separator that starts at text[at], or "" for an operator, a path or a URL.
func separatorAt(text string, at int) string {
	previous := byteAt(text, at-1)
	next := byteAt(text, at+1)
	switch text[at] {
	case ':':
		switch {
		case next == '=':
			return ":="
		case next == ':' || previous == ':' || next == '/' && byteAt(text, at+2) == '/':
			return ""
		}
		return ":"
	case '=':
		switch {
		case previous == '=' || previous == '!' || previous == '<' || previous == '>' || previous == '+' || previous == ':':
			return ""
		case next == '=':
			return "=="
		case next == '>':
			return "=>"
		}
		return "="
	}
	if text[at] == '>' && next == ' ' {
		return arrow
	}
	if strings.HasSuffix(text[:at+1], closingLabel) && byteAt(text, skipBlanks(text, at+1)) != ':' {
		return closingLabel
	}
	return ""
}

// keyStart returns the start of the word, in any script, that ends at an offset.
func keyStart(text string, content, end int) int {
	limit := max(content, end-longestLabel)
	start := end
	for start > limit {
		if c := text[start-1]; isASCII(c) {
			if !keyBytes[c] {
				break
			}
			start--
			continue
		}
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !unicode.IsLetter(r) && !unicode.IsMark(r) {
			break
		}
		start -= size
	}
	return start
}

// labelStart extends a key over the words before it, as in "Date of birth", but not over another key's value.
func labelStart(text string, content, start int) int {
	for words := 1; words < mostLabelWords && byteAt(text, start-1) == ' '; words++ {
		previous := keyStart(text, content, start-1)
		if previous >= start-1 || !isLetter(text[previous]) || text[start-2] == '.' {
			break
		}
		if byteAt(text, previous-1) == '\'' && previous > content { // driver's license
			previous = keyStart(text, content, previous-1)
		}
		lead := strings.TrimSuffix(text[:previous], " ")
		if previous > content && (strings.HasSuffix(lead, ":") || strings.HasSuffix(lead, "=")) {
			break
		}
		start = previous
	}
	return start
}
