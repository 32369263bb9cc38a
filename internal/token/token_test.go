package token

import "testing"

func FuzzStreamsAndWholeTextsAgree(f *testing.F) {
	f.Add(`<REDACT: <REDACT:A_1:0123456789abcdef> &lt;REDACT:B:0123456789abcdef&gt; \\\u003cREDACT:C:0123456789abcdef\u003e %3CREDACT%3AD%3A0123456789abcdef%3E`)
	f.Fuzz(func(t *testing.T, text string) {
		whole := map[int]Match{}
		for start, m := range All(text) {
			whole[start] = m
		}
		for at := 0; at < len(text); at++ {
			m, status := Read(text[at:])
			if whole[at] != m {
				t.Fatalf("at %d Read gives %v and All %v", at, m, whole[at])
			}
			if status != Found {
				continue
			}
			if found := text[at : at+m.Len]; !MayHold(found) || !MayHoldBytes([]byte(found)) {
				t.Fatalf("MayHold rules out %q", found)
			}
			for cut := 1; cut < m.Len; cut++ {
				if _, status := Read(text[at : at+cut]); status != Unfinished {
					t.Fatalf("%q is not unfinished", text[at:at+cut])
				}
			}
			if again, _ := Read(m.String()); again.Token != m.Token {
				t.Fatalf("%v does not read back", m)
			}
			at += m.Len - 1
		}
	})
}
