package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"unicode/utf16"

	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
)

// sampleParams are a tool's result, and the call that it answers.
type sampleParams struct {
	SampleJSON json.RawMessage            `json:"sample_json"`
	SampleText *string                    `json:"sample_text"`
	Tool       string                     `json:"tool"`
	Args       map[string]json.RawMessage `json:"args"`
}

type dryRunParams struct {
	sampleParams
	DraftRules []customrules.Input `json:"draft_rules"`
	// Draft is tried as if redaction.update had been given it.
	Draft patch `json:"draft"`
}

// sample takes sample_json as a JSON value, or as the text of one.
func (p sampleParams) sample() ([]byte, error) {
	var text string
	switch {
	case p.SampleJSON != nil && json.Unmarshal(p.SampleJSON, &text) != nil:
		return p.SampleJSON, nil
	case text != "":
		if sample := bytes.TrimPrefix([]byte(text), []byte("\ufeff")); json.Valid(sample) {
			return sample, nil
		}
		return nil, badParams("sample_json is not valid JSON; give prose as sample_text")
	case p.SampleText != nil:
		return rawjson.Quote(*p.SampleText), nil
	}
	return nil, badParams("give sample_json or sample_text")
}

func (p sampleParams) call() *redact.ToolCall {
	call := &redact.ToolCall{Tool: strings.TrimSpace(p.Tool)}
	if call.Tool == "" {
		return nil
	}
	if server, tool, proxied := strings.Cut(call.Tool, "."); proxied {
		call.Server = server
		call.Tool = tool
	}
	if p.Args != nil {
		call.Args, _ = json.Marshal(p.Args) // it was just decoded
	}
	return call
}

func (s *Server) dryRun(ctx context.Context, p dryRunParams) (any, error) {
	sample, err := p.sample()
	if err != nil {
		return nil, err
	}
	d, err := s.store.Read()
	if err == nil {
		err = p.Draft.apply(d)
	}
	if err != nil {
		return nil, err
	}
	return s.store.DryRun(ctx, d, p.DraftRules, p.call(), sample)
}

const maxPlayground = 64 << 10

// playground shows a text as an LLM would get it now, so unlike a dry run it heeds enabled = false.
func (s *Server) playground(ctx context.Context, p struct{ Text string }) (result object, _ error) {
	if len(p.Text) > maxPlayground {
		return nil, badParams("the playground takes at most %d KiB", maxPlayground>>10)
	}
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	err = s.store.Runtime.Trial(d.Config(), d.Files(), func(m *redact.Manager) error {
		spans, err := m.Scan(ctx, p.Text)
		if err != nil {
			return err
		}
		redacted, err := m.Session("operator", "playground").Redact(ctx, p.Text)
		result = object{"redacted": redacted, "spans": inUTF16(p.Text, spans)}
		return err
	})
	return result, err
}

// inUTF16 gives spans, which are in order, the offsets that a browser counts in.
func inUTF16(text string, spans []redact.Span) []redact.Span {
	var at, units int
	advance := func(to int) int {
		units += len(utf16.Encode([]rune(text[at:to])))
		at = to
		return units
	}
	for i, span := range spans {
		spans[i].Start = advance(span.Start)
		spans[i].End = advance(span.End)
	}
	return orEmpty(spans)
}
