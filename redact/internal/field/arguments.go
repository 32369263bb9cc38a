package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

var argumentSigns = newByteSet(`"'-`)

// readArguments reads a value that follows its key with no separator: --password x, setLastName("Lee"),
// ("last_name", "Lee"), :last-name "Lee" and last_name LIKE 'Lee'. Two words side by side prove little, so
// the value must look the part.
func readArguments(text string, sink *Sink) {
	lineEnd := -1
	for at := argumentSigns.find(text, 0); at < len(text); at = argumentSigns.find(text, at+1) {
		previous := byteAt(text, at-1)
		if previous != ' ' && previous != '(' && previous != ',' && previous != '\n' && previous != '{' && at > 0 {
			continue
		}
		if lineEnd < at {
			lineEnd = indexFrom(text, at, '\n')
		}
		line := text[:min(lineEnd, at+longestQuoted/16)]
		if text[at] == '-' {
			readFlag(line, at, sink)
			continue
		}
		name := keyAfterString(line, at)
		if name == "" {
			name = keyBeforeString(text, at)
		}
		if name != "" {
			readArgument(line, at, sink.Key(nil, name), sink)
		}
	}
}

// readFlag reads --last-name Lee, or PowerShell's -LastName Lee.
func readFlag(text string, at int, sink *Sink) {
	isLong := byteAt(text, at+1) == '-' && isLower(byteAt(text, at+2))
	if !isLong && (!isUpper(byteAt(text, at+1)) || !isLower(byteAt(text, at+2))) {
		return
	}
	end := keyBytes.skip(text, at)
	start := end + 1
	if byteAt(text, end) != ' ' || start >= len(text) || text[start] == '-' || text[start] == ' ' {
		return
	}
	key := sink.Key(nil, text[at:end])
	if !key.IsCue() {
		return
	}
	if isQuote(text[start]) {
		sink.Add(Field{Key: key, Start: start + 1, End: closingQuote(text, start), Syntax: scan.Quoted})
		return
	}
	word := strings.TrimRight(text[start:indexFrom(text, start, ' ')], "\r\"'`;)")
	isMetavariable := word == strings.ToUpper(word) && countDigits(word) == 0 && isIdentifier(word)
	if isMetavariable || isExpression(word) || scan.IsCodeWord(word) {
		return
	}
	f := Field{Key: key, Start: start, End: start + len(word), Syntax: scan.Setting}
	if scan.IsOrdinary(strings.TrimRight(word, ".,")) {
		f.Syntax = scan.Inline // as in "use --password to log in"
	}
	sink.Add(f)
}

// keyBeforeString returns the word, or the string that starts a list, before the quote at an offset.
func keyBeforeString(text string, quote int) string {
	floor := max(quote-2*longestLabel, 0)
	end := quote
	if byteAt(text, end-1) == ' ' {
		end--
	}
	switch byteAt(text, end-1) {
	case ',':
		closer := byteAt(text, end-2)
		if !isQuote(closer) || end-2 <= floor {
			return ""
		}
		opening := floor + strings.LastIndexByte(text[floor:end-2], closer)
		if opening < floor || strings.IndexByte("([{", byteAt(text, opening-1)) < 0 {
			return ""
		}
		if name := text[opening+1 : end-2]; !isOddLabel(name) && !strings.ContainsAny(name, "(*[<") {
			return name
		}
		return ""
	case '{':
		if strings.HasSuffix(text[:end], " by lazy {") { // Kotlin's
			return wordBefore(text, end-len(" by lazy {"))
		}
		return declaredString(text, end-1)
	case '(':
		end--
		if declared := declaredString(text, end); declared != "" {
			return declared
		}
		name := wordBefore(text, end)
		if strings.HasSuffix(text[:end], ".equals") {
			return wordBefore(text, end-len(".equals"))
		}
		if strings.EqualFold(name, "in") {
			return wordBefore(text, len(strings.TrimRight(text[:end], " "))-len("in"))
		}
		// A call such as getPassword("db") or askPassword("Again:") is not given the value.
		if byteAt(text, end-len(name)-1) != '.' && !hasAnyPrefix(name, "set", "Set", "with", "With") {
			return ""
		}
		if hasAnyPrefix(strings.ToLower(name), "get", "read", "ask", "prompt", "find", "load", "has", "is", "fetch") {
			return ""
		}
		return name
	}
	start := keyStart(text, floor, end)
	switch name := text[start:end]; {
	case strings.EqualFold(name, "like"), strings.EqualFold(name, "ilike"), name == "eq":
		return wordBefore(text, start)
	case name == "." && byteAt(text, start-1) == ' ' && start > 1: // Lisp's (last-name . "Lee")
		if first := keyStart(text, floor, start-1); first < start-1 && byteAt(text, first-1) == '(' {
			return text[first : start-1]
		}
		return ""
	case name == "-" && strings.HasSuffix(text[:end], " <-"), name == "" && hasAnySuffix(text[:end], " <>", " !=", " !=="):
		return wordBefore(text, strings.LastIndexByte(text[:end], ' '))
	case strings.EqualFold(name, "by") && strings.EqualFold(wordBefore(text, start), "identified"):
		return "password"
	default:
		return name
	}
}

// keyAfterString returns what a literal is compared with in "x".equals(password) or "x" == password.
func keyAfterString(line string, quote int) string {
	line = line[:min(len(line), quote+2*longestLabel)]
	rest := line[min(closingQuote(line, quote)+1, len(line)):]
	for _, comparison := range [...]string{".equals(", " == ", " === ", " != ", " !== "} {
		if operand, ok := strings.CutPrefix(rest, comparison); ok {
			return operand[:keyBytes.skip(operand, 0)]
		}
	}
	return ""
}

// declaredString returns the name that C++ declares in `std::string name`, if that ends at an offset.
func declaredString(text string, end int) string {
	name := wordBefore(text, end)
	if !strings.HasSuffix(text[:end-len(name)], "string ") {
		return ""
	}
	return name
}

// readArgument reads the string at an offset and, after SQL's IN, those that follow it.
func readArgument(text string, quote int, key *scan.Key, sink *Sink) {
	isList := hasAnySuffix(text[:quote], "IN (", "in (", "IN(")
	for key.IsCue() {
		end := closingQuote(text, quote)
		if end == len(text) || byteAt(text, end+1) == ':' || text[quote+1] == ' ' {
			return
		}
		value := text[quote+1 : end]
		f := Field{Key: key, Start: quote + 1, End: end, Syntax: scan.Inline, IsTight: true}
		if hasAnySuffix(text[:quote], "PASSWORD ", "BY ") {
			f.Syntax = scan.Quoted
		}
		// A list of keys is not a key and its value.
		if f.Syntax == scan.Quoted || !scan.IsOrdinary(value) && !isExpression(value) && !isKeyOrOrder(value, sink) {
			sink.Add(f)
		}
		quote = skipBlanks(text, min(end+2, len(text)))
		if !isList || byteAt(text, end+1) != ',' || !isQuote(byteAt(text, quote)) {
			return
		}
	}
}

// isKeyOrOrder reports whether the string after a column's name is another column, or how to sort it.
func isKeyOrOrder(value string, sink *Sink) bool {
	key := sink.Key(nil, value)
	return key.HasRules() || key.Evidence || strings.EqualFold(value, "asc") || strings.EqualFold(value, "desc")
}
