package otel

import (
	"fmt"
	"slices"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/redactkit/redactkit/examples/frameworks/internal/fixture"
	"github.com/redactkit/redactkit/redact"
)

func TestSpan(t *testing.T) {
	m := fixture.Must(redact.New(redact.Config{}, &redact.Options{Observer: Observe}))
	defer func() { _ = m.Close() }()
	s := m.Session("alice", "chat")
	spans := tracetest.NewSpanRecorder()
	ctx, span := sdk.NewTracerProvider(sdk.WithSpanProcessor(spans)).Tracer("test").Start(t.Context(), "answer")

	fixture.Must(s.Redact(ctx, `{"last_name":"Qorvath"}`))
	SetAttributes(ctx, s, attribute.String("query", "orders of Qorvath"), attribute.Int("rows", 3), attribute.Int("user.phone", 9012345678))
	span.End()

	ended := spans.Ended()[0]
	want := []attribute.KeyValue{
		attribute.String("query", "orders of [PERSON]"), attribute.Int("rows", 3), attribute.String("user.phone", "[PHONE]"),
	}
	if !slices.Equal(ended.Attributes(), want) {
		t.Errorf("got %s", fmt.Sprint(ended.Attributes()))
	}
	if events := ended.Events(); len(events) != 1 || !slices.Contains(events[0].Attributes, attribute.Int("count.PERSON", 1)) {
		t.Errorf("got the events %v", events)
	}
}
