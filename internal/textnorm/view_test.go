package textnorm

import (
	"testing"
	"unicode/utf8"
)

func TestSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"０９０－１２": "090-12", "a\u200bb\u00ad": "ab", "1ー2 データー": "1-2 データー", "ｶﾞｲｱ": "ガイア", "e\u0301": "é", "a\u00a0b　c": "a b c",
		"①²": "①²", "⼭田": "山田", "𝐀𝟏": "A1", "x<REDACT:A:0123456789abcdef>y": "x" + Hole + "y",
	} {
		if got := String(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func FuzzSpansFallOnCharacters(f *testing.F) {
	f.Add("ａ\u200bｶﾞ e\u0301\n?q=a+%E7%8E%8B&amp;\\u0040 <REDACT:A:0123456789abcdef>")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		first := Of(text)
		for _, view := range append(first.Unescaped(), first) {
			previous := 0
			for at, r := range view.Text {
				start, end := view.Span(at, at+utf8.RuneLen(r))
				if start < previous || end <= start || !utf8.ValidString(text[start:end]) {
					t.Fatalf("%q at %d of %q maps to %d:%d", r, at, view.Text, start, end)
				}
				previous = start
			}
		}
	})
}
