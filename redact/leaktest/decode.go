package leaktest

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The decoding here shares no code with package redact, so that it cannot share a blind spot.

const (
	// shortestValue is in bytes, so it admits two Han characters.
	shortestValue = 5
	// maxLayers is how many encodings, one inside another, are undone.
	maxLayers = 4
)

var (
	jsonEscapes    = regexp.MustCompile(`(?:\\u[[:xdigit:]]{4})+|\\["\\/bfnrt]`)
	percentEscapes = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)
	base64Runs     = regexp.MustCompile(`[A-Za-z0-9+/_-]{8,}`)
	urlToStandard  = strings.NewReplacer("-", "+", "_", "/")
)

// fold keeps a text's letters and digits, in one case and width.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

// readings returns a text and each of its decodings, folded, one to a line.
func readings(text string) string {
	lines := []string{fold(text)}
	for range maxLayers {
		decoded := decodeBase64(unescape(text))
		if decoded == text {
			break
		}
		lines = append(lines, fold(unescape(text)), fold(decoded))
		text = decoded
	}
	return strings.Join(lines, "\n")
}

func unescape(text string) string {
	text = jsonEscapes.ReplaceAllStringFunc(text, func(escape string) string {
		var plain string
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &plain) // the pattern admits only valid escapes
		return plain
	})
	text = percentEscapes.ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := url.PathUnescape(escape) // likewise
		return plain
	})
	return html.UnescapeString(text)
}

func decodeBase64(text string) string {
	return base64Runs.ReplaceAllStringFunc(text, func(run string) string {
		plain, err := base64.RawStdEncoding.DecodeString(urlToStandard.Replace(run))
		if err != nil || !utf8.Valid(plain) {
			return run
		}
		return string(plain)
	})
}
