package redact

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/textnorm"
)

// withEnvelope reads the options that mcpwire and llmhttp still pass in a
// context. This file goes with package envelope, once they use [Session.With].
func (s *Session) withEnvelope(ctx context.Context) *Session {
	var o CallOptions
	if layout := envelope.From(ctx); layout != nil {
		o.Shape = shape.Of(convertLayout(layout))
		if r, ok := envelope.RequestFrom(ctx); ok {
			o = CallOptions{Shape: shape.OfRequest(convertLayout(layout)), Label: r.Label, Defaults: r.Defaults}
			if r.Find != nil {
				o.Detectors = []Detector{envelopeFinder(r)}
			}
		}
	}
	if use := envelope.ToolUseFrom(ctx); use != nil {
		o.ForTool = &ToolCall{ID: use.ID}
		o.ForTool.Server, o.ForTool.Tool = envelope.SplitTool(use.Name)
	}
	return s.With(o)
}

type envelopeFinder envelope.Request

func (envelopeFinder) Revision() string { return "policy" }

func (f envelopeFinder) Detect(ctx context.Context, samples []Sample) ([][]Entity, error) {
	var passages []envelope.Passage
	for _, s := range samples {
		passages = append(passages, envelope.Passage{Text: s.Text, Keys: s.Path, IsKey: s.IsKey})
	}
	found, err := f.Find(ctx, passages, textnorm.String)
	entities := make([][]Entity, len(found))
	for i, spans := range found {
		for _, span := range spans {
			entities[i] = append(entities[i], Entity{Start: span[0], End: span[1], Label: f.Category})
		}
	}
	return entities, err
}

var (
	converting sync.Mutex
	converted  = map[*envelope.Layout]*shape.Layout{nil: nil}
)

func convertLayout(old *envelope.Layout) *shape.Layout {
	if reflect.ValueOf(*old).IsZero() {
		return &shape.Layout{}
	}
	converting.Lock()
	defer converting.Unlock()
	return convertLocked(old)
}

func convertLocked(old *envelope.Layout) *shape.Layout {
	if layout, ok := converted[old]; ok {
		return layout
	}
	layout := &shape.Layout{Role: shape.Role(old.Role), Valid: old.Valid, Members: shape.Members{}, ByType: shape.Members{}}
	converted[old] = layout
	for key, member := range old.Members {
		layout.Members[key] = convertLocked(member)
	}
	for key, member := range old.ByType {
		layout.ByType[key] = convertLocked(member)
	}
	layout.Each = convertLocked(old.Each)
	layout.RequestRules = shape.RequestRules{
		Closed: old.Closed, NoNumbers: old.NoNumbers, Refused: old.Note, Replacement: old.Note,
		Others: convertLocked(old.Others), Reply: old.Reply,
	}
	if old.Pick != nil {
		layout.Pick = func(at func(string) string) *shape.Layout { return convertLayout(old.Pick(at)) }
	}
	if x := old.Exchange; x != nil {
		layout.Exchange = &shape.Exchange{ID: x.ID, Server: x.Server, Name: x.Name, Args: x.Args, Failed: x.Failed, Result: x.Result}
		layout.Exchange.ToolName = func(name, server string) (string, string) {
			prefix, tool := envelope.SplitTool(name)
			return cmp.Or(prefix, strings.Trim(strings.TrimPrefix(server, "mcp__"), "_")), tool
		}
	}
	return layout
}
