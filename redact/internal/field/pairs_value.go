package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

const (
	// An unquoted value ends at the first space after this many bytes.
	longestUnquoted = 160
	// codeSample is how much of a line is read to tell an unquoted value from code.
	codeSample = 2 * longestUnquoted
	// longestQuoted bounds the search for a closing quote that may never come.
	longestQuoted = 16 << 10
)

// appendValue appends the value of a pair, or each value of a list: at least one field, though its range may
// be empty. The text ends with the pair's line.
func (s *Sink) appendValue(fields []Field, text string, p pair, key *scan.Key) []Field {
	f := Field{Key: key, Start: p.value, End: p.value}
	if p.value == len(text) || !masks(key) && !key.Is(scan.TypePart|scan.NamePart|scan.ValuePart) && key.Evidence {
		return append(fields, f)
	}
	if start, end, ok := dollarQuoted(text, p.value); ok {
		return append(fields, Field{Key: key, Start: start, End: end, Syntax: scan.Quoted})
	}
	if strings.HasPrefix(text[p.value:], `chr  "`) {
		return appendVector(fields, text, p.value+len("chr  "), key)
	}
	p.value = skipFilterOperator(text, p)
	at, closer := unwrap(text, p.value)
	if opening, ok := openingQuote(text, at); ok {
		return appendStrings(fields, text, p, key, opening, closer == ']' || strings.HasSuffix(text[:at], " c(") || endsTuple(text, p))
	}
	if closer != 0 {
		return append(fields, s.wrappedValue(text, at, closer, key))
	}
	if key.IsCue() && (p.isSpaced || p.startsLine) {
		fields = appendFallback(fields, text, at, key)
	}
	f.Start = at
	if strings.HasPrefix(text[at:], "「") {
		f.Start += len("「")
	}
	// Code is searched for further pairs, so only its start may be read for each.
	head := text[:min(len(text), f.Start+codeSample)]
	f.End = unquotedEnd(head, f.Start, p)
	isCode := f.End > f.Start && (masks(key) || key.Is(scan.ValuePart)) && s.isCode(head, p, f)
	if !isCode && len(head) < len(text) {
		f.End = unquotedEnd(text, f.Start, p)
	}
	switch {
	case f.End <= f.Start:
	case isCode && key.Is(scan.NamePart) && masks(key):
		f.IsIdentifier = true
	case isCode:
		f.End = f.Start
	case p.startsLine:
		f.Syntax = scan.Setting
		f.IsTight = p.isTight && p.separator != closingLabel && isASCII(p.name[0]) && f.End < len(text)
	case p.isTight || p.isSpaced && p.separator == "=>" || p.separator == arrow && !p.startsLine:
		f.Syntax = scan.Setting
		f.IsTight = true
	default:
		f.Syntax = scan.Inline
	}
	return append(fields, f)
}

// skipFilterOperator returns where a pair's value starts, past the operator in ?last_name=eq.Lee.
func skipFilterOperator(text string, p pair) int {
	if before := byteAt(text, p.start-1); before != '?' && before != '&' {
		return p.value
	}
	end := identifierBytes.skip(text, p.value)
	if byteAt(text, end) != '.' || end+1 == len(text) || !filterOperators[text[p.value:end]] {
		return p.value
	}
	return end + 1
}

// endsTuple reports whether a pair's key is the last of several that are assigned at once: user, password = "a", "b".
func endsTuple(text string, p pair) bool {
	if !p.isSpaced || p.separator != "=" && p.separator != ":=" || !strings.HasSuffix(text[:p.start], ", ") {
		return false
	}
	names := strings.TrimSpace(text[lineStart(text, p.start, longestLabel):p.start])
	return !strings.ContainsAny(names, `=("'`)
}

// appendFallback appends the literal that ends an expression such as `env.PASSWORD || "x1"`. Most such literals are
// words like "unknown", so it needs a digit.
func appendFallback(fields []Field, text string, at int, key *scan.Key) []Field {
	expression := text[at:min(len(text), at+longestUnquoted)]
	operand, rest, _ := strings.Cut(expression, " ")
	operator, literal, _ := strings.Cut(rest, " ")
	if !fallbackOperators[operator] || !isQuote(byteAt(literal, 0)) || strings.HasSuffix(operand, ",") {
		return fields
	}
	opening := at + len(expression) - len(literal)
	f := Field{Key: key, Start: opening + 1, End: closingQuote(text, opening), Syntax: scan.Quoted}
	if countDigits(text[f.Start:f.End]) == 0 {
		return fields
	}
	return append(fields, f)
}

var fallbackOperators = wordSet("|| ?? ?: or")

// wrappers are the types and functions that only box a literal: Some("Lee"), datetime.date(1984, 3, 9).
var wrappers = wordSet(`some optional just ok string str text secretstr secretstring securestring secret sensitive
	ptr toptr stringptr strptr pointer byte bytes date datetime localdate naivedate timestamp of parse isodate from_ymd
	from_ymd_opt decimal numberlong d c md5 sha1 sha2 crypt hash lower upper`)

var wrapperBytes = newByteSet(alphanumerics + "_.:&~")

// unwrap steps over what stands between a separator and its literal: a type, a wrapper, a list's bracket.
// It returns the bracket that will close the innermost of them, or 0.
func unwrap(text string, at int) (int, byte) {
	closer := byte(0)
	at = skipNodeProperty(text, at)
	for range 3 {
		start := at
		for _, lead := range [...]string{"new ", "[]string", "[]", "(string) "} {
			if strings.HasPrefix(text[start:], lead) {
				start += len(lead)
			}
		}
		if strings.HasPrefix(text[start:], "(len=") { // as go-spew prints a string
			start = skipBlanks(text, min(digits.skip(text, start+len("(len="))+1, len(text)))
		}
		if strings.HasPrefix(text[start:], `<<"`) { // Erlang's binary
			start += len("<<")
		}
		end := wrapperBytes.skip(text[:min(len(text), start+longestLabel)], start)
		word := text[start:end]
		word = strings.TrimSuffix(strings.TrimSuffix(word, "::new"), "::from")
		word = word[strings.LastIndexAny(word, ".:&~")+1:]
		switch next := byteAt(text, end); {
		case word == "string" && next == '(' && isDigit(byteAt(text, end+1)): // PHP's string(6) "Okavor"
			return skipBlanks(text, min(digits.skip(text, end+1)+1, len(text))), closer
		case next == '(' && wrappers[strings.ToLower(word)], next == '(' && word == "" && byteAt(text, at-2) == ')':
			closer = ')'
		case next == '[' && (word == "" || word == "Optional" || word == "D"):
			closer = ']'
		case next == '{' && word == "" && isQuote(byteAt(text, end+1)) && start > at:
			closer = ']'
		case next == '{' && end == at && byteAt(text, at-1) == '=' && isBracedString(text, at):
			return at + 1, closer
		case end > start && closer == 0:
			return afterType(text, at, end), 0
		default:
			if isQuote(next) {
				return end, closer
			}
			return at, closer
		}
		at = skipBlanks(text, end+1)
	}
	return at, closer
}

// isBracedString recognises JSX's {"Lee"}.
func isBracedString(text string, brace int) bool {
	text = text[:min(len(text), brace+longestUnquoted)]
	return isQuote(byteAt(text, brace+1)) && byteAt(text, closingQuote(text, brace+1)+1) == '}'
}

// skipNodeProperty steps over YAML's !!str, or an anchor such as &default, if a value follows it.
func skipNodeProperty(text string, at int) int {
	if !hasAnyPrefix(text[at:], "!!str ", "&") || hasAnyPrefix(text[at:], "&mut ", "&dyn ") {
		return at
	}
	end := keyBytes.skip(text, at+len("!!"))
	if next := byteAt(text, end+1); byteAt(text, end) == ' ' && (isAlnum(next) || isQuote(next)) {
		return end + 1
	}
	return at
}

// afterType returns where the literal starts in `: Optional[str] = "x"`, or else the offset that it was given.
func afterType(text string, at, wordEnd int) int {
	rest := text[wordEnd:min(len(text), wordEnd+longestLabel/2)]
	cut := strings.Index(rest, " = ")
	if cut < 0 || !isQuote(byteAt(text, wordEnd+cut+3)) || strings.ContainsAny(rest[:cut], ",;()") {
		return at
	}
	if cut > 0 && rest[0] == ' ' && !strings.HasPrefix(rest, " | ") {
		return at
	}
	return wordEnd + cut + 3
}

// wrappedValue reads what stands unquoted in a wrapper or a list, which must look the part.
func (s *Sink) wrappedValue(text string, at int, closer byte, key *scan.Key) Field {
	end := indexFrom(text[:min(len(text), at+longestUnquoted)], at, closer)
	inside := text[at:end]
	f := Field{Key: key, Start: at, End: at, Syntax: scan.Setting}
	switch word, _, _ := strings.Cut(inside, " "); {
	case inside == "" || strings.ContainsAny(inside, "=:([{\"'"):
	case isDigit(inside[0]) && strings.Count(inside, ",") >= 2: // a date's arguments
		f.End = end
		f.Syntax = scan.Quoted
	case scan.IsCodeWord(word) || isExpression(word) || scan.IsIdentifier(word):
	case !isLower(word[0]) && !s.isCodeAround(at), scan.IsRandom(word):
		f.End = end
	}
	return f
}

// appendStrings appends the string that opens at an offset and, in a list, those that follow it.
func appendStrings(fields []Field, text string, p pair, key *scan.Key, opening int, isList bool) []Field {
	for {
		f := Field{Key: key, Start: opening + 1, End: closingQuote(text, opening), Syntax: scan.Quoted}
		next := skipBlanks(text, min(f.End+2, len(text)))
		isKey := isList && hasAnyPrefix(text[min(f.End+1, len(text)):], " =>", "=>", ":")
		isQualifier := hasAnyPrefix(text[f.End:], `"."`, "`.`") && p.hasQuotedKey // "name" = "excluded"."name"
		if isKey || isQualifier || isGap(text, p, f) {
			f.End = f.Start
		}
		fields = append(fields, f)
		if rest := text[min(f.End+1, len(text)):]; strings.HasPrefix(rest, arrow+` "`) { // a change, in Terraform's plan
			opening = f.End + 1 + len(arrow+" ")
			continue
		}
		if !isList || byteAt(text, f.End+1) != ',' || !isQuote(byteAt(text, next)) {
			return fields
		}
		opening = next
	}
}

// appendVector appends the strings that R prints with only spaces between, the first of which opens at an offset.
func appendVector(fields []Field, text string, opening int, key *scan.Key) []Field {
	for byteAt(text, opening) == '"' {
		end := closingQuote(text, opening)
		fields = append(fields, Field{Key: key, Start: opening + 1, End: end, Syntax: scan.Quoted})
		opening = skipBlanks(text, min(end+1, len(text)))
	}
	return fields
}

// openingQuote finds the quote that starts a value, past a prefix such as Python's b or C#'s @.
func openingQuote(text string, at int) (int, bool) {
	if strings.HasPrefix(text[at:], `r#"`) { // Rust's raw string
		at += len("r#")
	}
	if c := byteAt(text, at); c != 0 && strings.IndexByte("bruNEL@", c) >= 0 && isQuote(byteAt(text, at+1)) {
		at++
	}
	if hasAnyPrefix(text[at:], `"""`, "'''") && len(text) > at+3 {
		at += 2
	}
	return at, isQuote(byteAt(text, at))
}

// closingQuote returns the end of the string that opens at an offset. A string that was cut short ends with the text.
func closingQuote(text string, opening int) int {
	quote := text[opening]
	for at := opening + 1; at < len(text); at++ {
		switch next := byteAt(text, at+1); {
		case text[at] == '\\':
			at++
		case text[at] != quote:
		case next == quote && at > opening+1 && (byteAt(text, at+2) != quote || byteAt(text, opening-1) != quote):
			at++ // doubled, as in SQL
		case quote != '\'' || !isLetter(next) || !isLetter(text[at-1]): // but for the one in O'Brien
			return at
		}
	}
	return len(text)
}

// isGap recognises what lies between two strings of code, as in "password: " + p + "!".
func isGap(text string, p pair, f Field) bool {
	if f.Start >= f.End {
		return false
	}
	first := text[f.Start]
	isJoined := hasAnyPrefix(text[f.Start:], " + ", " . ", " & ", " || ")
	return isJoined || !isAlnum(first) && isASCII(first) && isInString(text, p.start, text[f.Start-1])
}

// isInString reports whether an odd number of quotes stands before an offset, on its line and nearby.
func isInString(text string, at int, quote byte) bool {
	before := text[max(0, at-longestUnquoted):at]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, string(quote))%2 == 1
}

var valueStops = newByteSet(" \t,;&\"'`\\()[]{}<")

// unquotedEnd returns where a value ends at the latest: at the next key, a comment, or the end of what encloses it.
func unquotedEnd(text string, start int, p pair) int {
	depth := 0
	at := valueStops.find(text, start)
	for ; at < len(text); at = valueStops.find(text, at+1) {
		switch c := text[at]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
			if depth < 0 && !isAlnum(byteAt(text, at+1)) && (!p.startsLine || at+1 == len(text) || text[at+1] <= ';') {
				return trimEnd(text, start, at)
			}
		case endsValue(text, at, p), c == ' ' && at-start > longestUnquoted:
			return trimEnd(text, start, at)
		}
	}
	return trimEnd(text, start, at)
}

func trimEnd(text string, start, end int) int {
	return start + len(strings.TrimRight(text[start:end], " ,;"))
}

// endsValue reports whether the punctuation or space at an offset ends an unquoted value.
func endsValue(text string, at int, p pair) bool {
	next := byteAt(text, at+1)
	switch text[at] {
	case '\t':
		return true
	case '"', '`', '\'':
		return !isAlnum(next)
	case '\\':
		return next == '"' || (next == 'n' || next == 'r') && isInString(text, p.start, '"')
	case '<':
		return next == '/' || hasAnyPrefix(text[at:], "<br", "<BR")
	case ' ':
		return hasAnyPrefix(text[at+1:], "# ", "//", "| ", "/ ", "  ", "│") || startsKey(text, at+1, false)
	case '&':
		return startsKey(text, at+1, false) || strings.HasPrefix(text[at:], "&amp;")
	}
	return startsKey(text, skipBlanks(text, at+1), true)
}

var queryKeyBytes = newByteSet(alphanumerics + "_-.%[]")

// startsKey reports whether a key and its separator start at an offset. The key may be several words after
// punctuation, or if it is written as a label is: "Last name:".
func startsKey(text string, at int, afterPunctuation bool) bool {
	text = text[:min(len(text), at+longestLabel)]
	first := at
	if at >= len(text) || isDigit(text[at]) {
		return false
	}
	mayGoOn := afterPunctuation || isUpper(text[at])
	for words := 1; ; words++ {
		start := at
		for at < len(text) && (queryKeyBytes[text[at]] || !isASCII(text[at])) {
			at++
		}
		next := byteAt(text, at)
		switch {
		case at == start:
			return false
		case strings.HasPrefix(text[at:], arrow+" "):
			return afterPunctuation
		case next == ':' || next == '=':
			// In "Ann Lee plan: gold" the label is not "Lee plan".
			isLabel := next == ':' && byteAt(text, at+1) == ' ' && scan.IsOrdinary(text[first:indexFrom(text, first, ' ')])
			return separatorAt(text, at) != "" && (words == 1 || afterPunctuation || isLabel)
		case next != ' ' || !mayGoOn || words == 3 || !afterPunctuation && !isLower(byteAt(text, at+1)):
			return false
		}
		at++
	}
}
