package ner

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/ner/internal/tokenizer"
	"github.com/redactkit/redactkit/redact"
)

// A graph is a loaded network. It is given one run at a time.
type graph interface {
	// run returns a row of logits for each id.
	run(ctx context.Context, ids []int32) ([]float32, error)
	close()
}

// A classifier is a loaded model: from a text to its entities.
type classifier struct {
	*folder
	tokenizer *tokenizer.Tokenizer
	graph     graph
	meter     *meter
	// turn is held for one inference, which has all the threads. So a short
	// call waits for a window of a long one, not for all of it.
	turn chan struct{}
}

func newClassifier(f *folder, open func() (graph, error), m *meter) (*classifier, error) {
	path := filepath.Join(f.dir, "tokenizer.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, safef("loading %s: %w", path, err)
	}
	parsed, err := tokenizer.Parse(data)
	if err != nil {
		return nil, safef("loading %s: %w", path, err)
	}
	network, err := open()
	if err != nil {
		return nil, safef("loading %s: %w", f.graph, err)
	}
	return &classifier{folder: f, tokenizer: parsed, graph: network, meter: m, turn: make(chan struct{}, 1)}, nil
}

// spans reads a text in windows that overlap by an eighth. A token takes its
// logits from the window in which it is further from the edge, and the text is
// decoded as one, so an entity across a cut comes out whole.
func (c *classifier) spans(ctx context.Context, text string, maxChars int) ([]redact.Entity, error) {
	tokens, err := c.tokenizer.Encode(text)
	if err != nil {
		return nil, safeError{err}
	}
	width := len(c.tags.tags)
	logits := make([]float32, 0, len(tokens)*width)
	var start, end int
	for end < len(tokens) {
		overlap := end - start
		end = start + c.fit(text, tokens[start:], overlap+1, maxChars)
		rows, err := c.infer(ctx, tokens[start:end])
		if err != nil {
			return nil, err
		}
		logits = append(logits[:(start+overlap/2)*width], rows[overlap/2*width:]...)
		start = end - (end-start)/8
	}
	return c.tags.decode(tokens, logits), nil
}

// fit returns how many tokens go in a window: no fewer than least.
func (c *classifier) fit(text string, tokens []tokenizer.Token, least, maxChars int) int {
	most := min(len(tokens), max(c.window-len(c.tokenizer.Before)-len(c.tokenizer.After), least))
	chars := 0
	at := tokens[0].Start
	for n, token := range tokens[:most] {
		end := max(at, token.End)
		chars += utf8.RuneCountInString(text[at:end])
		at = end
		if chars > maxChars && n >= least {
			return n
		}
	}
	return most
}

// infer returns a row of logits for each token of one window.
func (c *classifier) infer(ctx context.Context, tokens []tokenizer.Token) ([]float32, error) {
	ids := slices.Clone(c.tokenizer.Before)
	for _, token := range tokens {
		ids = append(ids, token.ID)
	}
	ids = append(ids, c.tokenizer.After...)
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	began := time.Now()
	logits, err := c.graph.run(ctx, ids)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		// ONNX Runtime's message may quote token ids, which are the text.
		return nil, safef("the NER model in %s failed to run; are its tokenizer and its graph from one export?", c.dir)
	}
	c.meter.record(began)
	width := len(c.tags.tags)
	if len(logits) != len(ids)*width || slices.ContainsFunc(logits, isNotFinite) {
		return nil, safef("the NER model in %s did not give %d finite scores for each token", c.dir, width)
	}
	return logits[len(c.tokenizer.Before)*width:][:len(tokens)*width], nil
}

func isNotFinite(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }
