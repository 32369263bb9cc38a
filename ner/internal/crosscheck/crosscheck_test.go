// Package crosscheck compares our tokenizer with sugarme/tokenizer, an independent implementation in Go.
// That library gets some tokenizers and some characters wrong, so only the rest are compared.
package crosscheck

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sugarme/tokenizer/pretrained"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/ner/internal/tokenizer"
)

// An encoder splits a text into tokens, and adds no special ones.
type encoder func(text string) []tokenizer.Token

// load returns both implementations of one of the tokenizers that .ci/ner prepares.
func load(t *testing.T, name string) (ours, theirs encoder) {
	path := testenv.ModelPart(t, "tokenizers/"+name+".json")
	own := must.Get(tokenizer.Parse(must.Get(os.ReadFile(path))))
	sugarme := must.Get(pretrained.FromFile(path))
	ours = func(text string) []tokenizer.Token { return must.Get(own.Encode(text)) }
	theirs = func(text string) (tokens []tokenizer.Token) {
		encoding := must.Get(sugarme.EncodeSingle(text))
		for i, id := range encoding.Ids {
			offsets := encoding.Offsets[i]
			tokens = append(tokens, tokenizer.Token{ID: int32(id), Start: int32(offsets[0]), End: int32(offsets[1])})
		}
		return tokens
	}
	return ours, theirs
}

// texts returns the awkward strings that are also compared with Python, and lines of prose and logs.
func texts(t *testing.T) []string {
	var cases []struct{ Text string }
	must.Do(json.Unmarshal(must.Get(os.ReadFile(testenv.ModelPart(t, "tokenizers/roberta.cases.json"))), &cases))
	all := slices.Collect(strings.Lines(corpus.Prose(20_000) + corpus.Logs(10_000)))
	for _, c := range cases {
		all = append(all, c.Text)
	}
	return all
}

// spaces are split differently by sugarme, whose patterns cannot look ahead.
var spaces = regexp.MustCompile(`\s{2,}`)

// withoutRuns shortens each run of one character to two. Where a merge could be
// made in two places, as in 1111, sugarme does not take the first, as Python does.
func withoutRuns(text string) string {
	var kept []rune
	for _, r := range text {
		if n := len(kept); n < 2 || kept[n-1] != r || kept[n-2] != r {
			kept = append(kept, r)
		}
	}
	return string(kept)
}

func sameID(a, b tokenizer.Token) bool          { return a.ID == b.ID }
func sameIDAndOffset(a, b tokenizer.Token) bool { return a == b }

func TestSugarmeAgrees(t *testing.T) {
	for _, c := range []struct {
		name string
		same func(a, b tokenizer.Token) bool
		// omit matches what is taken out of each text. It includes the special tokens,
		// which sugarme looks for in a text, and which we read as ordinary words on purpose.
		omit string
	}{
		// After a NUL, sugarme's offsets are early, and it takes only ASCII's spaces for white space.
		{"roberta", sameIDAndOffset, `</?s>|<unk>|<mask>|[\x00\v\x{85}]|[^\P{Z} ]`},
		// sugarme does not remove every control character, or split at every kind of space, as BERT does.
		{"bert-cased", sameID, `\[SEP\]|\[UNK\]|[^\P{C}\t\n\r]|[^\P{Z} ]|\x{FFFD}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			ours, theirs := load(t, c.name)
			omit := regexp.MustCompile(c.omit)
			for _, text := range texts(t) {
				text = withoutRuns(spaces.ReplaceAllString(omit.ReplaceAllString(text, ""), " "))
				if got, want := ours(text), theirs(text); !slices.EqualFunc(got, want, c.same) {
					t.Fatalf("%+q\n   ours %v\nsugarme %v", text, got, want)
				}
			}
		})
	}
}

// This is why the product has its own tokenizer: a span that ends early leaves a part of a name unmasked.
func TestSugarmesBERTOffsetsCutANameShort(t *testing.T) {
	const name = "Müller"
	ours, theirs := load(t, "bert-cased")
	end := func(tokens []tokenizer.Token) int { return int(tokens[len(tokens)-1].End) }
	if got := end(ours(name)); got != len(name) {
		t.Errorf("our last token ends at byte %d of %d", got, len(name))
	}
	if end(theirs(name)) == len(name) {
		t.Error("sugarme now gets this right: compare BERT's offsets too, and correct docs/ner.md")
	}
}
