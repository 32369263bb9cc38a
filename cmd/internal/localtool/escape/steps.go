package escape

import (
	"html"
	"net/url"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/token"
)

const (
	errUnknownPlace Error = "a token stands where the escaping of its value cannot be told. " +
		"Put it in a file with the write or edit tool, or give it to the program as an argument of its own"
	errManyLines Error = "a token's value has several lines, and stands where only one fits"
)

// replacing returns a step that replaces pairs of old and new strings.
func replacing(pairs ...string) step {
	replacer := strings.NewReplacer(pairs...)
	return func(value string) (string, error) { return replacer.Replace(value), nil }
}

// backslashing returns a step that puts a backslash before each of some characters.
func backslashing(special string) step {
	var pairs []string
	for _, c := range special {
		pairs = append(pairs, string(c), `\`+string(c))
	}
	return replacing(pairs...)
}

// refusing returns a step that fails for a value with any of some characters.
func refusing(special string, why Error) step {
	return func(value string) (string, error) {
		if strings.ContainsAny(value, special) {
			return "", why
		}
		return value, nil
	}
}

func failing(why Error) step { return func(string) (string, error) { return "", why } }

// only returns a step that fails for a value with anything but letters, digits and some other characters.
func only(others string) step {
	return func(value string) (string, error) {
		if !hasOnly(value, others) {
			return "", errUnknownPlace
		}
		return value, nil
	}
}

func hasOnly(value, others string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r)
	})
}

// wordPunctuation means nothing to a shell, or inside any language's quotes.
const wordPunctuation = "_-.@+/:"

var (
	// onlyWord is for a place whose syntax is not known.
	onlyWord = only(wordPunctuation)
	oneLine  = refusing("\r\n", errManyLines)

	// inRegexp is for the patterns of ripgrep, JavaScript and grep -E.
	inRegexp = replacing(
		`\`, `\\`, ".", `\.`, "*", `\*`, "+", `\+`, "?", `\?`, "(", `\(`, ")", `\)`, "|", `\|`,
		"[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "^", `\^`, "$", `\$`, "\n", `\n`, "\r", `\r`)
	// inAnyRegexp means the same in a basic, an extended and a Perl pattern.
	inAnyRegexp = replacing(
		`\`, `\\`, ".", `\.`, "*", `\*`, "[", `\[`, "^", `\^`, "$", `\$`,
		"+", "[+]", "?", "[?]", "(", "[(]", ")", "[)]", "|", "[|]", "{", "[{]", "}", "[}]")
	inGlob = backslashing(`\*?[]{}`)
)

// encoded does to a value what the LLM did to its token.
func encoded(how token.Encoding) step {
	return func(value string) (string, error) {
		if how == token.HTML {
			return html.EscapeString(value), nil
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), nil
	}
}

// afterBackslash reports whether a text ends in a backslash that escapes what follows.
func afterBackslash(before string) bool {
	return (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1
}
