package redact

import (
	"context"
	"reflect"
	"sync"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/shape"
)

// withEnvelope reads the options that mcpwire still passes in a
// context. This file goes with package envelope, once it uses [Session.With].
func (s *Session) withEnvelope(ctx context.Context) *Session {
	if layout := envelope.From(ctx); layout != nil {
		return s.With(CallOptions{Shape: shape.Of(convertLayout(layout))})
	}
	return s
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
	return layout
}
