package token

import (
	"math"
	"regexp"
	"strings"
	"testing"
)

var card = Token{Category: "CREDIT_CARD", Hash: 0x0123456789abcdef}

func TestBothSpellingsReadBackWhateverTouchesThem(t *testing.T) {
	for _, category := range []string{"EMAIL", "CREDIT_CARD", "DB1", "A_", "_", "7", strings.Repeat("A1", 16)} {
		for _, hash := range []uint64{0, 12345, math.MaxUint64} {
			for _, style := range []Style{Tag, Compact} {
				want := Token{category, hash}
				spelt := want.Spell(style)
				count := 0
				for start, m := range Exact("x9" + spelt + spelt + "9x") {
					if m.Token != want || m.Style != style || start != 2+count*len(spelt) || m.Len != len(spelt) {
						t.Errorf("%s reads as %+v at %d", spelt, m, start)
					}
					count++
				}
				if count != 2 || style == Compact && !regexp.MustCompile(`^\w+$`).MatchString(spelt) {
					t.Errorf("%s is found %d times", spelt, count)
				}
			}
		}
	}
}

// Each has « and » around what the token covers.
var altered = []string{
	`«\<REDACT:CREDIT\_CARD:0123456789abcdef\>»`,
	`«\\<REDACT:CREDIT\\_CARD:0123456789abcdef\\>»`,
	`«<redact:credit_card:0123456789ABCDEF>»`,
	`«< REDACT : CREDIT CARD : 0123456789abcdef >».`,
	`(«REDACT:CREDIT_CARD:0123456789abcdef»)`,
	`«<REDACT:CREDIT_CARD:0123456789abcdef» is`,
	`«REDACT:CREDIT_CARD:0123456789abcdef» > file`,
	`«Redact:Credit_Card:0123456789abcdef»`,
	`«MASK\_CREDIT\_CARD00081985529216486895»`,
	`«mask_credit_card00081985529216486895».`,
	`«MASK_CREDIT_CARD_00081985529216486895»`,
	`«MASK CREDIT_CARD 00081985529216486895»`,
}

var marks = strings.NewReplacer("«", "", "»", "")

func TestAnAlteredTokenIsReadButIsNotExact(t *testing.T) {
	for _, marked := range altered {
		text := marks.Replace(marked)
		got := text
		for start, m := range All(text) {
			if m.Token == card && m.Altered {
				got = text[:start] + "«" + text[start:start+m.Len] + "»" + text[start+m.Len:]
			}
		}
		if got != marked {
			t.Errorf("got %s, want %s", got, marked)
		}
		for range Exact(text) {
			t.Errorf("%s is exact", text)
		}
	}
}

func TestABackslashOfAPathStays(t *testing.T) {
	for start, m := range All(`C:\\Users\\` + card.String() + `\\file`) {
		if start != len(`C:\\Users\\`) || m.Altered {
			t.Error(start, m)
		}
	}
}

func TestAHashIsNeverGuessed(t *testing.T) {
	for _, text := range []string{
		"<REDACT:CREDIT_CARD:0123456789abcde>", "<REDACT:CREDIT_CARD:0123456789abcdef0>", "REDACT:CREDIT_CARD:01234567 89abcdef",
		"MASK_CREDIT_CARD0008198552921648689", "MASK_CREDIT_CARD99081985529216486895", "MASK_CREDIT_CARD000819...",
	} {
		for _, m := range All(text) {
			t.Errorf("%s reads as %v", text, m)
		}
		if category, found := Damaged(text); !found || category != "CREDIT_CARD" {
			t.Errorf("%s: %q %t", text, category, found)
		}
	}
	for _, text := range []string{"MASK_ALL = 0xffffffffff", "NETMASK_BITS32", "mask_2024", "<REDACT:CATEGORY:HASH>", Compact.Explain("<REDACT:CATEGORY:HASH>")} {
		if _, found := Damaged(text); found {
			t.Errorf("%s counts as damaged", text)
		}
	}
}

func FuzzStreamsAndWholeTextsAgree(f *testing.F) {
	f.Add(`<REDACT: <REDACT:A_1:0123456789abcdef> &lt;REDACT:B:0123456789abcdef&gt; ` +
		`\\\u003cREDACT:C:0123456789abcdef\u003e %3CREDACT%3AD%3A0123456789abcdef%3E MASK_MASK_A1_00081985529216486895`)
	f.Add(marks.Replace(strings.Join(altered, " ")))
	f.Fuzz(func(t *testing.T, text string) {
		whole := map[int]Match{}
		for start, m := range All(text) {
			whole[start] = m
		}
		for at := 0; at < len(text); at++ {
			if !MayStartAfter(("\x00" + text)[at], text[at]) {
				continue
			}
			m, status := Read(text[at:])
			if whole[at] != m {
				t.Fatalf("at %d Read gives %v and All %v", at, m, whole[at])
			}
			for end := at + 1; end <= min(len(text), at+400); end++ {
				early, earlyStatus := ReadPartial(text[at:end])
				if earlyStatus != Unfinished && (early != m || earlyStatus == Found != (status == Found)) {
					t.Fatalf("%q is %v, but more of it is %v", text[at:end], early, m)
				}
			}
			if status != Found {
				continue
			}
			if found := text[at : at+m.Len]; !MayHold(found) || !MayHoldBytes([]byte(found)) {
				t.Fatalf("MayHold rules out %q", found)
			}
			if again, _ := Read(m.String()); again.Token != m.Token {
				t.Fatalf("%v does not read back", m)
			}
			at += m.Len - 1
		}
	})
}
