package field

import (
	"slices"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A Kubernetes Secret has secrets under keys of its author's choosing. Each is read as if under SecretDataKey.
const (
	SecretKind    = "Secret"
	SecretDataKey = "secret data"
)

// addSecretData masks the fields under a record's key "data", if the record is a Kubernetes Secret.
func (s *Sink) addSecretData(record, data []Field) {
	isSecret := func(f Field) bool { return f.Key.Is(scan.TypePart) && s.text[f.Start:f.End] == SecretKind }
	if !slices.ContainsFunc(record, isSecret) {
		return
	}
	for _, f := range data {
		s.Add(Field{Key: s.Key(nil, SecretDataKey), Start: f.Start, End: f.End, Syntax: scan.Quoted})
	}
}
