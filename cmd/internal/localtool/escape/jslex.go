package escape

import (
	"regexp"
	"strconv"
	"strings"
)

// A lexemeKind is a kind of [lexeme].
type lexemeKind uint8

const (
	punctuation lexemeKind = iota
	word
	quotedString
	// templateText is the text of a template between its substitutions. A template is lexed
	// as the sum that it is: ( text + ( substitution ) + text ).
	templateText
	// rawText is templateText after String.raw.
	rawText
	regexpLiteral
	comment
)

// A lexeme is one piece of JavaScript. A string's source has no quotes.
type lexeme struct {
	kind   lexemeKind
	source string
}

func (l lexeme) isString() bool {
	return l.kind == quotedString || l.kind == templateText || l.kind == rawText
}

var (
	jsWord    = regexp.MustCompile(`^[\w$\x{80}-\x{10FFFF}]+`)
	jsComment = regexp.MustCompile(`^(?://[^\n]*|/\*(?s:.*?)\*/)`)
	jsRegexp  = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/`)
)

type jsLexer struct {
	rest    string
	lexemes []lexeme
}

func lexJavaScript(code string) []lexeme {
	l := &jsLexer{rest: code}
	l.lex(false)
	return l.lexemes
}

func (l *jsLexer) add(kind lexemeKind, length int) {
	l.lexemes = append(l.lexemes, lexeme{kind, l.rest[:length]})
	l.rest = l.rest[length:]
}

func (l *jsLexer) imply(marks string) {
	for _, mark := range marks {
		l.lexemes = append(l.lexemes, lexeme{punctuation, string(mark)})
	}
}

func (l *jsLexer) skip(length int) { l.rest = l.rest[min(length, len(l.rest)):] }

// lex reads to the end, or in a substitution to its closing brace.
func (l *jsLexer) lex(inSubstitution bool) {
	for depth := 0; ; {
		l.rest = strings.TrimLeft(l.rest, " \t\r\n")
		if l.rest == "" {
			return
		}
		switch first := l.rest[0]; {
		case first == '}' && depth == 0 && inSubstitution:
			l.skip(1)
			return
		case first == '"', first == '\'':
			l.skip(1)
			l.add(quotedString, l.lengthUntil(string(first)))
			l.skip(1)
		case first == '`':
			l.lexTemplate()
		case first == '/' && jsComment.MatchString(l.rest):
			l.add(comment, len(jsComment.FindString(l.rest)))
		case first == '/' && l.expectsOperand() && jsRegexp.MatchString(l.rest):
			l.add(regexpLiteral, len(jsRegexp.FindString(l.rest)))
		case jsWord.MatchString(l.rest):
			l.add(word, len(jsWord.FindString(l.rest)))
		default:
			depth += strings.Count(l.rest[:1], "{") - strings.Count(l.rest[:1], "}")
			l.add(punctuation, 1)
		}
	}
}

// lengthUntil returns the offset of the first of some ends that no backslash escapes.
func (l *jsLexer) lengthUntil(ends ...string) int {
	for i := 0; i < len(l.rest); i++ {
		for _, end := range ends {
			if strings.HasPrefix(l.rest[i:], end) {
				return i
			}
		}
		if l.rest[i] == '\\' {
			i++
		}
	}
	return len(l.rest)
}

func (l *jsLexer) expectsOperand() bool {
	if len(l.lexemes) == 0 {
		return true
	}
	last := l.lexemes[len(l.lexemes)-1]
	return last.kind == punctuation && !strings.Contains(")]}", last.source) || last == lexeme{word, "return"}
}

func (l *jsLexer) lexTemplate() {
	kind := templateText
	if n := len(l.lexemes) - 3; n >= 0 && l.lexemes[n].source == "String" && l.lexemes[n+2].source == "raw" {
		kind = rawText
		l.lexemes = l.lexemes[:n]
	}
	l.skip(1)
	l.imply("(")
	l.add(kind, l.lengthUntil("`", "${"))
	for strings.HasPrefix(l.rest, "${") {
		l.skip(2)
		l.imply("+(")
		l.lex(true)
		l.imply(")+")
		l.add(kind, l.lengthUntil("`", "${"))
	}
	l.skip(1)
	l.imply(")")
}

var (
	jsEscape      = regexp.MustCompile(`(?s)\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|.)`)
	jsEscapeNames = map[string]string{"n": "\n", "r": "\r", "t": "\t", "\n": ""}
)

// value returns what a string evaluates to.
func (l lexeme) value() string {
	if l.kind == rawText {
		return l.source
	}
	return jsEscape.ReplaceAllStringFunc(l.source, func(escape string) string {
		if code, err := strconv.ParseInt(strings.Trim(escape[2:], "{}"), 16, 32); err == nil {
			return string(rune(code))
		}
		if meaning, ok := jsEscapeNames[escape[1:]]; ok {
			return meaning
		}
		return escape[1:]
	})
}

var (
	inTemplate = replacing(`\`, `\\`, "`", "\\`", "$", `\$`, "\r", `\r`)
	// A raw template has no escapes, but a substitution can stand for what it cannot hold.
	inRawTemplate = replacing(`\`, `${"\\"}`, "`", "${\"`\"}", "$", `${"$"}`, "\r", `${"\r"}`)
)

// quoteJavaScript adds the step for the literal that each value stands in.
func (c *Call) quoteJavaScript(lexemes []lexeme) {
	for _, l := range lexemes {
		for at, slot := range c.slotsIn(l.source) {
			if afterBackslash(l.source[:at.Start]) {
				slot.add(failing(errUnknownPlace))
			}
			switch l.kind {
			case quotedString:
				slot.add(inQuotes)
			case templateText:
				slot.add(inTemplate)
			case rawText:
				slot.add(inRawTemplate)
			case regexpLiteral:
				slot.add(inRegexp)
				slot.add(backslashing("/"))
			case comment:
				slot.add(refusing("\r\n*\u2028\u2029", errManyLines))
			case word, punctuation:
				slot.add(onlyNumber)
			}
		}
	}
}
