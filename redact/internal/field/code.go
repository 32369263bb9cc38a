package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// isCode tells an unquoted value from code, by how it is spelled and by what stands around it. The text
// ends with the value's line.
func (s *Sink) isCode(text string, p pair, f Field) bool {
	value := text[f.Start:f.End]
	word, rest, _ := strings.Cut(value, " ")
	word = strings.TrimRight(word, ",;")
	after := text[f.Start+len(word):]
	isEnvironment := p.startsLine && p.isTight && p.separator == "=" && isUpper(p.name[0]) && !hasAnyPrefix(after, ",")
	switch {
	case word == "", p.separator == ":=", p.separator == "==":
		return true
	case isDigit(word[0]) || word[0] == '+' || word[0] == '-':
		return s.isConstantNumber(word, f.Start) && !isEnvironment
	case word == "String!": // GraphQL's type
		return true
	case scan.IsCodeWord(word) && (rest == "" || isLower(word[0]) || isOperator(after)):
		return true
	case isEnvironment:
		return word[0] == '$' && !scan.IsRandom(word) || word[0] == '('
	case isExpression(word):
		return true
	case p.startsLine && after == ";" && isCapitalised(word) && !scan.IsOrdinary(word): // as Objective-C prints a name
		return false
	case (p.isSpaced || after == ";") && isASCII(word[0]) && s.isCodeAround(f.Start):
		return true
	case !isIdentifier(strings.TrimLeft(word, "$")):
		return !scan.IsRandom(word) && isASCII(word[0]) && strings.ContainsAny(word, "()[]<>$") && s.isCodeAround(f.Start)
	case isOperator(after):
		return true
	case scan.IsRandom(word), isCapitalised(word) && isUpper(byteAt(rest, 0)):
		return false
	case s.isCodeAround(f.Start), p.hasQuotedKey && after == "," && isLower(word[0]):
		return true
	}
	return !isCapitalised(word) && countDigits(word) == 0 && isVariable(word, after, p)
}

// isConstantNumber recognises an error code or a flag, as in BAD_PASSWORD = 1323.
func (s *Sink) isConstantNumber(word string, at int) bool {
	if hasAnyPrefix(word, "0x", "-0x") {
		return len(word) <= len("0x")+16
	}
	return countDigits(word) <= 6 && s.isCodeAround(at)
}

func isIdentifier(word string) bool { return identifierBytes.skip(word, 0) == len(word) }

// isCapitalised reports whether a word is written as a name is: Lee or McLeod, not LEE or LeeType.
func isCapitalised(word string) bool {
	if len(word) < 2 || !isUpper(word[0]) {
		return false
	}
	for i := 1; i < len(word); i++ {
		afterPrefix := isUpper(word[i]) && (i == 2 || word[:i] == "Mac") && isLower(word[1])
		if !isLower(word[i]) && !afterPrefix {
			return false
		}
	}
	return true
}

// isVariable reports whether an identifier is an argument or an operand, where no other line shows it to be code.
func isVariable(word, after string, p pair) bool {
	if p.hasQuotedKey || p.separator == "=>" && !p.hasBracketedKey || after == ";" && !p.isTight {
		return true
	}
	endsArgument := hasAnyPrefix(after, ")", " }", ",")
	if p.startsLine && after == "," {
		return true
	}
	return (endsArgument || p.separator == "=" && p.isSpaced) && (scan.IsIdentifier(word) || len(word) <= 4)
}

func isOperator(after string) bool {
	return len(after) > 1 && after[0] == ' ' &&
		hasAnyPrefix(after[1:], "= ", "== ", "=> ", "+ ", "|| ", "&& ", "? ", "?? ", "{", "| None", "| null", "| undefined")
}

// isExpression recognises a call, an index, a generic type, a member, a reference, a path or a container.
func isExpression(word string) bool {
	if word == "" {
		return true
	}
	switch word[0] {
	case '(':
		return !isDigit(byteAt(word, 1)) && byteAt(word, 1) != '+'
	case '[', '{', '|', '>', '<', '=', '/', '\\':
		return !scan.IsRandom(word) || word[0] == '{' || word[0] == '['
	case '.', '~':
		return byteAt(word, 1) == '/' || word[0] == '.' && !scan.IsRandom(word)
	case '&', '*', '!', '@', '$', ':', '?':
		if countDigits(word) == 0 {
			return true
		}
		word = word[1:]
	}
	end := identifierBytes.skip(word, 0)
	members := 0
	for hasAnyPrefix(word[end:], ".", "->", "::", "?.") {
		next := len(word) - len(strings.TrimLeft(word[end:], ".->:?"))
		if !isLetter(byteAt(word, next)) && byteAt(word, next) != '_' {
			break
		}
		end = identifierBytes.skip(word, next)
		members++
	}
	if end == len(word) || word[end:] == "!" || word[end:] == ":" {
		isInitial := byteAt(word, 1) == '.' && isUpper(word[0])
		return members > 0 && countDigits(word) < 3 && !isInitial && !scan.IsRandom(word)
	}
	return end > 0 && hasAnyPrefix(word[end:], "(", "[", "{", "<", "!(", "![", "::<") && !endsInsideBracket(word)
}

// endsInsideBracket tells the password ab(9Xk from f(x), f(x, y), f("x") and f(.
func endsInsideBracket(word string) bool {
	return len(word) >= 8 && !strings.ContainsAny(word, `)]}>"'._`) && isAlnum(word[len(word)-1]) && countDigits(word) > 0
}
