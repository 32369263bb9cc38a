package ner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/ner/internal/tokenizer"
	"github.com/redactkit/redactkit/redact"
)

func TestTagSchemes(t *testing.T) {
	const bioes = "O B-PER I-PER E-PER S-PER"
	for _, c := range []struct{ scheme, likeliest, bias, want string }{
		{"O B-PER I-PER B-LOC I-LOC", "I-PER I-PER B-PER I-LOC I-PER", "", "[ab][c]d[e]"},
		{"O PER LOC", "PER PER O LOC PER", "", "[ab]cd[e]"},
		{"O B-PER I-PER L-PER U-PER", "B-PER I-PER L-PER O U-PER", "", "[abc]d[e]"},
		{bioes, "O B-PER O I-PER E-PER", "", "a[bcde]"}, // an entity has no gap
		{bioes, "O O O O B-PER", "", "abcde"},           // a tie goes to the lowest tag
		{bioes, "O O O O O", "background_to_start", "a[b]c[d]e"},
		{bioes, "S-PER S-PER S-PER O O", "inside_to_continue", "[abcde]"},
	} {
		names := strings.Fields(c.scheme)
		tags := must.Get(newTagSet(maps.Collect(slices.All(names)), nil, map[string]float64{"transition_bias_" + c.bias: 5}))
		var tokens []tokenizer.Token
		logits := make([]float32, 5*len(names))
		for i, name := range strings.Fields(c.likeliest) {
			tokens, logits[i*len(names)+slices.Index(names, name)] = append(tokens, tokenizer.Token{Start: int32(i), End: int32(i + 1)}), 1
		}
		equal(t, bracketed("abcde", tags.decode(tokens, logits)), c.want)
	}
}

func TestTidy(t *testing.T) {
	for _, c := range [][3]string{
		{"private_email", "to[ kai@example.org ]now", "to [kai@example.org] now"},
		{"private_date", "她的[出生日期:1990年3月2日,]在", "她的出生日期:[1990年3月2日],在"},
		{"private_person", "[氏名 佐々木 様]と[陳小姐]", "氏名 [佐々木] 様と[陳]小姐"},
		{"private_person", "[Full Name: Ann Lee]", "Full Name: [Ann Lee]"},
		{"private_person", "[Born Ann] [Lee: Ann]", "[Born Ann] [Lee: Ann]"},
		{"private_person", "[姓名:]x [\ufffc] [-]", "姓名:x \ufffc -"},
		{"private_person", "[Hal][vor]sen, O[kon]kwo", "[Halvorsen], [Okonkwo]"},
		{"private_person", "[Zoe]\u0308 [ﾅｶ]ﾞさん 給[王]小", "[Zoe\u0308] [ﾅｶﾞ]さん 給[王]小"},
		{"private_date", "[予約日:2025/03/10]と[7月4日の午前中]、[5 May]", "予約日:[2025/03/10]と[7月4日]の午前中、[5 May]"},
		{"private_person", "[フリ][ガナ:クドウ]と[田中部長]と[春日:誠]", "フリガナ:[クドウ]と[田中]部長と[春日:誠]"},
		{"secret", `is[ password:a1;"]`, `is [password:a1;"]`},
	} {
		var text string
		var spans []redact.Entity
		for i, piece := range strings.Split(strings.ReplaceAll(c[1], "]", "["), "[") {
			if text += piece; i%2 == 1 {
				spans = append(spans, redact.Entity{Start: len(text) - len(piece), End: len(text), Label: c[0]})
			}
		}
		equal(t, bracketed(text, tidy(text, spans)), c[2])
	}
}

func TestTidyUncoversNoLetterOrDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runes := rapid.SliceOfN(rapid.SampledFrom([]rune("aZ1 王,\u0301\ufffc🎉")), 1, 20).Draw(t, "text")
		text, at := string(runes), func(i int) int { return len(string(runes[:i])) }
		var spans []redact.Entity
		for _, start := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(runes)-1), 0, 5).Draw(t, "starts"))) {
			end := rapid.IntRange(start+1, len(runes)).Draw(t, "end")
			spans = append(spans, redact.Entity{Start: at(start), End: at(end), Label: rapid.SampledFrom(ourLabels[6:]).Draw(t, "label")})
		}
		tidied, last := tidy(text, spans), 0
		for _, e := range tidied {
			if e.Start < last || e.Start >= e.End || !utf8.ValidString(text[e.Start:e.End]) {
				t.Fatal(tidied)
			}
			last = e.End
		}
		for i, r := range text {
			covers := func(e redact.Entity) bool { return e.Start <= i && i < e.End }
			if isLetterOrDigit(r) && slices.ContainsFunc(spans, covers) && !slices.ContainsFunc(tidied, covers) {
				t.Fatal(spans, tidied)
			}
		}
	})
}

func TestFolders(t *testing.T) {
	read := func(changes map[string]string, without string) (*folder, error) {
		files := toyFiles()
		maps.Copy(files, changes)
		delete(files, without)
		return readFolder(folderWith(t, files))
	}
	const japanese = `{"id2label":{"0":"O","1":"B-人名","2":"B-地名","3":"B-LOC"}}`
	for _, c := range []struct{ name, text, without, want string }{
		{"other", "", "config.json", "run `redactkit model install`"},
		{"installing", "", "", "run `redactkit model install`"},
		{"installed.json", `{"files":{"model.onnx":"1","gone":"2"}}`, "", "run `redactkit model install`"},
		{"other", "", "model.onnx", "needs tokenizer.json and model.onnx"},
		{"config.json", "{", "", "config.json: unexpected end"},
		{"config.json", `{}`, "", "needs O"},
		{"config.json", `{"id2label":{"0":"O","2":"PER"}}`, "", "no gap"},
		{"config.json", japanese, "", "label_map.json must map each of 人名, 地名"},
		{"label_map.json", `{"PER":"person"}`, "", "one of account_number"},
		{"label_map.json", `{"PER":""}`, "", "needs O, and an entity type"},
		{"viterbi_calibration.json", `[]`, "", "viterbi_calibration.json"},
	} {
		_, err := read(map[string]string{c.name: c.text}, c.without)
		failsWith(t, err, c.want)
	}
	f := must.Get(read(map[string]string{"config.json": japanese, "label_map.json": `{"人名":"private_person","地名":"","LOC":"private_address"}`}, ""))
	equal(t, fmt.Sprint(f.tags.labels(), f.window), "[private_address private_person] 128")
	for positions, window := range map[int]int{66: 64, 512: 128, 514: 128, 131072: 1024} {
		config := fmt.Sprintf(`{"id2label":{"0":"O","1":"PER"},"max_position_embeddings":%d}`, positions)
		equal(t, must.Get(read(map[string]string{"config.json": config}, "")).window, window)
	}
	equal(t, must.Get(read(map[string]string{"installed.json": `{"model_revision":"abc","files":{"model.onnx":"1"}}`}, "")).revision, "abc")
	fingerprint := func(graph string) string {
		_, sum, _ := strings.Cut(must.Get(read(map[string]string{"model.onnx": graph}, "")).revision, "@")
		return sum
	}
	a, again, b := fingerprint("a"), fingerprint("a"), fingerprint("b")
	equal(t, a == again && a != b, true)

	d, _ := newToy(t, redact.NERConfig{})
	rules := map[string]redact.Rule{"r": {Type: "ner", Category: "PII", Labels: []string{"private_person", "secret"}}}
	_, err := redact.New(redact.Config{Rules: rules}, &redact.Options{Detector: d})
	failsWith(t, err, "has no secret, only private_person")
}
