// Package dbcheck tells an operator what is masked in a database, and what should be.
package dbcheck

import (
	"context"
	"maps"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// Open returns a source, and the masking that a session's db_select on it would have.
func Open(snapshot *home.Snapshot, session *redact.Session, name string) (dbconn.Source, registry.Masking, error) {
	source, err := sources.Source(snapshot, name)
	if err != nil {
		return source, nil, err
	}
	args := rawjson.Object{{Key: "source", Value: rawjson.Quote(name)}}
	masking, err := session.Masking(&redact.ToolCall{Tool: "db_select", Args: args.Bytes()})
	return source, masking, err
}

// Unmatched returns the entries of a source's settings that name none of its columns, and those of
// field rules that name no column of any source. A source that does not answer counts as having none.
func Unmatched(ctx context.Context, snapshot *home.Snapshot, session *redact.Session, name string) ([]string, error) {
	unmatchedIn := func(name string) (ofRules, ofSource []string, err error) {
		source, masking, err := Open(snapshot, session, name)
		if err != nil {
			return nil, nil, err
		}
		return source.Unmatched(ctx, masking)
	}
	ofRules, ofSource, err := unmatchedIn(name)
	if err != nil {
		return nil, err
	}
	all, err := sources.Databases(snapshot)
	if err != nil {
		return nil, err
	}
	for _, other := range slices.Sorted(maps.Keys(all)) {
		if other == name || len(ofRules) == 0 {
			continue
		}
		if alsoThere, _, err := unmatchedIn(other); err == nil {
			ofRules = slices.DeleteFunc(ofRules, func(entry string) bool { return !slices.Contains(alsoThere, entry) })
		}
	}
	var problems []string
	for _, entry := range ofRules {
		problems = append(problems, entry+" matches no column of any database, so it masks nothing; check its spelling")
	}
	for _, entry := range ofSource {
		problems = append(problems, entry+" matches no column of "+name+"; check its spelling")
	}
	return problems, nil
}
