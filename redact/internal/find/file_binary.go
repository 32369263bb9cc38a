package find

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// withholdIfBinary replaces a string of a tool's result with a notice if it is a binary file that was read as text, and
// reports whether it did. Patterns cannot be trusted on such a file, whose values stand between other bytes.
func (p *Pass) withholdIfBinary(l *layer, node int32, text string) bool {
	isToolOutput := p.Layout != nil && (p.Call != nil || !p.IsRequest)
	if !isToolOutput || !isBinaryText(text) && !isEncodedText(text) || p.allowsBinary() {
		return false
	}
	n := l.Node(node)
	l.leaves[node] = leafSkipped
	l.fixed = append(l.fixed, Edit{Start: n.Start, End: n.End, Text: binaryNoticeOf(len(text))})
	return true
}

// pdfSource matches the start or the end of a PDF, which may be all ASCII and still have its words in encoded streams.
var pdfSource = regexp.MustCompile(`(?m)^(?: *\d+[\t→])?(?:%PDF-\d\.\d\r?$|startxref\r?$)`)

var (
	mailStart = regexp.MustCompile(`\A(?: *\d+[\t→])?(?:From \S+ .*\d\d:\d\d|[A-Za-z][\w-]*: |\S+:\n)`)
	// encodedPart matches what says that a mail's words are not as they stand.
	encodedPart = regexp.MustCompile(`(?mi)^(?: *\d+[\t→])?Content-Transfer-Encoding: *(?:base64|quoted-printable)\r?$`)
)

// isEncodedText recognises the formats that are ASCII, and yet hide their words.
func isEncodedText(text string) bool {
	const startOfJIS = "\x1b$B"
	switch {
	case strings.Contains(text, startOfJIS):
		return true
	case strings.Contains(text, "endobj") && pdfSource.MatchString(text):
		return true
	}
	hasField := strings.Contains(text, "-Encoding:") || strings.Contains(text, "-encoding:")
	return hasField && mailStart.MatchString(text) && encodedPart.MatchString(text)
}

// isBinaryText counts the characters that no text has. A NUL between two words, as find -print0 writes, is none, and a
// replacement character counts for less, since a text in another encoding has some.
func isBinaryText(text string) bool {
	var controls, replaced int
	for i := range len(text) {
		switch c := text[i]; {
		case c == 0:
			if i < 2 || text[i-1] < ' ' && text[i-1] != '\n' || text[i-2] == 0 {
				controls++
			}
		case c < '\a' || c > '\r' && c < '\x1b':
			controls++
		case c == "\ufffd"[0] && strings.HasPrefix(text[i:], "\ufffd"):
			replaced++
		}
	}
	if controls < 4 && replaced < 8 {
		return false
	}
	length := utf8.RuneCountInString(text)
	return controls >= 8 && replaced >= 8 || 20*controls+5*replaced >= length
}
