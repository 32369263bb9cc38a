package localtool

import (
	"context"
	"os"
	"path/filepath"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/home"
)

const (
	maxCleanResults = 8192
	maxStandIns     = 8192
)

// Open returns Tools that keep their journal in a runtime's home, whose WriteBack must be [BuiltInServer].
func Open(ctx context.Context, runtime *home.Runtime, options Options) (*Tools, error) {
	key, isStored, err := runtime.DeriveKey(ctx, "tool call journal")
	if err != nil {
		return nil, err
	}
	path := ""
	if isStored {
		path = runtime.Home().Path("redaction", "calls.jsonl")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
	}
	t := &Tools{Options: options, runtime: runtime, journal: newJournal(path, key)}
	t.cleanResults, _ = lru.New[resultKey, struct{}](maxCleanResults) // fails only for a size below one
	t.standIns, _ = lru.New[credentialKey, standIn](maxStandIns)
	return t, nil
}
