// Package otel shows OpenTelemetry spans that hold no sensitive value, and that
// say what each call masked.
package otel

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/redactkit/redactkit/redact"
)

// SetAttributes masks attributes as the log handler would, and sets them on the context's span.
func SetAttributes(ctx context.Context, s *redact.Session, attrs ...attribute.KeyValue) {
	span := trace.SpanFromContext(ctx)
	for _, attr := range attrs {
		key := string(attr.Key)
		text := attr.Value.String()
		masked, err := redact.Value(ctx, s.ForLogs(), map[string]string{key: text})
		switch {
		case err != nil:
			span.AddEvent("an attribute was withheld")
		case masked[key] == text:
			span.SetAttributes(attr)
		default:
			for key, text := range masked {
				span.SetAttributes(attribute.String(key, text))
			}
		}
	}
}

// Observe is a [redact.Options.Observer] that adds each report to the context's span.
func Observe(ctx context.Context, report redact.CallReport) {
	attrs := []attribute.KeyValue{attribute.Int("denied", report.Denied), attribute.Float64("seconds", report.Duration.Seconds())}
	for category, count := range report.ByCategory {
		attrs = append(attrs, attribute.Int("count."+category, count))
	}
	trace.SpanFromContext(ctx).AddEvent("redactkit."+report.Operation, trace.WithAttributes(attrs...))
}
