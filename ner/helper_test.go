package ner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func failsWith(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

var anyToken = regexp.MustCompile(`<REDACT:(\w+):[0-9a-f]{16}>`)

func categorised(text string) string { return anyToken.ReplaceAllString(text, "<$1>") }

// The toy model has a token for each word that it knows.
var toyWords = strings.Fields("[UNK] [CLS] [SEP] Ann Lee Bo name city : ; met and Oslo")

func folderWith(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func toyFiles() map[string]string {
	vocabulary := map[string]int{}
	for id, word := range toyWords {
		vocabulary[word] = id
	}
	return map[string]string{
		"model.onnx":  "",
		"config.json": `{"max_position_embeddings":34,"id2label":{"0":"O","1":"B-PER","2":"I-PER","3":"E-PER","4":"S-PER"}}`,
		"tokenizer.json": fmt.Sprintf(`{"pre_tokenizer":{"type":"BertPreTokenizer"},"post_processor":{"type":"BertProcessing","cls":["[CLS]",1],"sep":["[SEP]",2]},
			"model":{"unk_token":"[UNK]","max_input_chars_per_word":99,"vocab":%s}}`, must.Get(json.Marshal(vocabulary))),
	}
}

// A toy finds "Ann Lee" if it sees both words, even across a semicolon, and "Bo".
type toy struct {
	mu            sync.Mutex
	seen          []string
	opens, closes int
	// before runs ahead of each load and inference, and may fail it.
	before func(step string) error
}

func newToy(t testing.TB, cfg redact.NERConfig) (*Detector, *toy) {
	g := &toy{before: func(string) error { return nil }}
	d := newDetector(cfg, must.Get(readFolder(folderWith(t, toyFiles()))), func() (graph, error) {
		g.opens++
		return g, g.before("load")
	})
	t.Cleanup(func() { must.Do(d.Close()) })
	return d, g
}

func (g *toy) run(_ context.Context, ids []int32) ([]float32, error) {
	var words []string
	for _, id := range ids {
		words = append(words, toyWords[id])
	}
	logits := slices.Repeat([]float32{1, 0, 0, 0, 0}, len(ids))
	for i, word := range words {
		if word == "Ann" && words[i+1] == "Lee" {
			logits[5*i+1], logits[5*(i+1)+3] = 9, 9
		} else if word == ";" && words[i-1] == "Ann" && words[i+1] == "Lee" {
			logits[5*(i-1)+1], logits[5*i+2], logits[5*(i+1)+3] = 9, 9, 9
		} else if word == "Bo" {
			logits[5*i+4] = 9
		}
	}
	g.mu.Lock()
	g.seen = append(g.seen, strings.Join(words[1:len(words)-1], " "))
	g.mu.Unlock()
	return logits, g.before("run")
}

func (g *toy) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closes++
}

func (g *toy) closed() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closes
}

// bracketed shows a text with its entities in brackets.
func bracketed(text string, entities []redact.Entity) string {
	for _, e := range slices.Backward(entities) {
		text = text[:e.Start] + "[" + text[e.Start:e.End] + "]" + text[e.End:]
	}
	return text
}

func detect(t testing.TB, d *Detector, samples ...redact.Sample) string {
	var shown []string
	for i, entities := range must.Get(d.Detect(t.Context(), samples)) {
		shown = append(shown, bracketed(samples[i].Text, entities))
	}
	return strings.Join(shown, "|")
}
