package tokenizer

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

var kinds = []string{"o200k", "roberta", "bert-cased", "bert-uncased", "xlm-roberta", "mixed"}

func part(t testing.TB, name string) []byte {
	return must.Get(os.ReadFile(testenv.ModelPart(t, "tokenizers/"+name+".json")))
}

type pythonCase struct {
	Text    string     `json:"text"`
	IDs     []int32    `json:"ids"`
	Offsets [][2]int32 `json:"offsets"`
}

func pythonCases(t testing.TB, kind string) (cases []pythonCase) {
	must.Do(json.Unmarshal(part(t, kind+".cases"), &cases))
	return cases
}

func TestIDsAndOffsetsEqualPythons(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			tokenizer, cases, wrong := must.Get(Parse(part(t, kind))), pythonCases(t, kind), 0
			for _, want := range cases {
				ids, offsets := slices.Clone(tokenizer.Before), [][2]int32{}
				for _, token := range must.Get(tokenizer.Encode(want.Text)) {
					ids, offsets = append(ids, token.ID), append(offsets, [2]int32{token.Start, token.End})
				}
				if ids = append(ids, tokenizer.After...); slices.Equal(ids, want.IDs) && slices.Equal(offsets, want.Offsets) {
					continue
				}
				if wrong++; wrong <= 3 {
					t.Errorf("%+q\n got %v %v\nwant %v %v", want.Text, ids, offsets, want.IDs, want.Offsets)
				}
			}
			if wrong > 0 || len(cases) < 3000 {
				t.Errorf("%d of %d differ", wrong, len(cases))
			}
			// Quadratic work on any of these would take minutes.
			for _, unit := range []string{"a", " ", "王", "\u0301"} {
				text := strings.Repeat(unit, 200_000/len(unit)) + " x"
				if tokens := must.Get(tokenizer.Encode(text)); int(tokens[len(tokens)-1].End) != len(text) {
					t.Errorf("a run of %+q lost its end", unit)
				}
			}
		})
	}
}

func TestUnknownStepsAreRefused(t *testing.T) {
	const model = `"model":{"vocab":{"[UNK]":0},"unk_token":"[UNK]","max_input_chars_per_word":9}`
	for file, want := range map[string]string{
		`{"normalizer":{"type":"Nmt"},` + model + `}`:                                                        "normalizer Nmt",
		`{"normalizer":{"type":"Precompiled","precompiled_charsmap":"/////w=="},` + model + `}`:              "cut short",
		`{"pre_tokenizer":{"type":"Sequence","pretokenizers":[{"type":"UnicodeScripts"}]},` + model + `}`:    "pre-tokenizer UnicodeScripts",
		`{"pre_tokenizer":{"type":"Split","behavior":"Isolated","pattern":{"Regex":"("}},` + model + `}`:     "a pattern",
		`{"post_processor":{"type":"Other"},` + model + `}`:                                                  "post-processor Other",
		`{"model":{"type":"BPE","vocab":{},"merges":[]}}`:                                                    "byte-level BPE",
		`{"pre_tokenizer":{"type":"ByteLevel"},"model":{"type":"BPE","vocab":{"a":0},"merges":[["a","b"]]}}`: "vocabulary lacks",
		`{"model":{"type":"Unigram","vocab":[["a",0]]}}`:                                                     "unk_id",
	} {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestUnigramFallsBackToBytes(t *testing.T) {
	tokenizer := must.Get(Parse([]byte(`{"model":{"unk_id":0,"byte_fallback":true,"vocab":[["<unk>",0],["a",-1],["<0xC3>",-2],["<0xA9>",-2]]}}`)))
	if got, want := must.Get(tokenizer.Encode("aéaü")), []Token{{1, 0, 1}, {2, 1, 3}, {3, 1, 3}, {1, 3, 4}, {0, 4, 6}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzOffsetsAreWholeCharactersInOrder(f *testing.F) {
	var tokenizers []*Tokenizer
	for _, kind := range kinds[1:] {
		tokenizers = append(tokenizers, must.Get(Parse(part(f, kind))))
	}
	f.Add("\x01Zoe\u0308 ｶﾞ 𠮷  ½\n")
	f.Add("a" + strings.Repeat("\u0323\u0301", 40))
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		for i, tokenizer := range tokenizers {
			var last Token
			for _, token := range must.Get(tokenizer.Encode(text)) {
				if token.Start < last.Start || token.End < last.End || !utf8.ValidString(text[token.Start:token.End]) {
					t.Fatalf("%s: %v after %v", kinds[i+1], token, last)
				}
				last = token
			}
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	for _, kind := range kinds {
		b.Run(kind, func(b *testing.B) {
			var all strings.Builder
			for _, c := range pythonCases(b, kind) {
				all.WriteString(c.Text)
			}
			tokenizer := must.Get(Parse(part(b, kind)))
			b.SetBytes(int64(all.Len()))
			for b.Loop() {
				must.Get(tokenizer.Encode(all.String()))
			}
		})
	}
}
