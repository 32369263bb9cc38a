package field

import (
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// glue is what stands between the quotes of a key and those of its value, where the two are only strings in a row:
// in PHP's serialize, in redis-cli's answer to HGETALL, and where a browser's test finds a field and fills it in.
const glue = `(?:;s:\d+:|\r?\n *\d+\) |\)\)?\.(?:fill|type|send_keys|sendKeys|pressSequentially)\()`

const sequenceSignal = `["']` + glue + `["']`

var (
	wholeGlue = regexp.MustCompile("^" + glue + "$")
	quotes    = newByteSet(`"'`)
)

// readSequences reads a key and a value that are two strings with glue between.
func readSequences(text string, sink *Sink) {
	const longestGlue = 32
	for at := quotes.find(text, 0); at < len(text); at = quotes.find(text, at+1) {
		next := quotes.find(text[:min(len(text), at+longestGlue)], at+1)
		if next == len(text) || !strings.Contains(";\r\n)", text[at+1:min(at+2, next)]) || !wholeGlue.MatchString(text[at+1:next]) {
			continue
		}
		from := max(at-longestLabel, 0)
		opening := strings.LastIndexByte(text[from:at], text[at])
		key := sink.Key(nil, text[from+opening+1:at])
		if opening < 0 || !key.IsCue() {
			continue
		}
		line := text[:indexFrom(text[:min(len(text), next+longestQuoted/16)], next, '\n')]
		f := Field{Key: key, Start: next + 1, End: closingQuote(line, next), Syntax: scan.Quoted}
		// A list of keys is numbered just as a list of keys and values is.
		if value := text[f.Start:f.End]; text[at+1] > ' ' || !sink.isLabel(value) {
			sink.Add(f)
		}
	}
}
