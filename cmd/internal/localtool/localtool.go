// Package localtool lets a coding agent's own tools work on real values while its LLM sees
// only tokens. It hooks into each request that passes the gateway:
//
//   - In a reply, each tool call gets its values, escaped for where they stand (call.go). A
//     call that cannot have them is changed so that no client runs it (refusal.go).
//   - In the next request, each such call is put back as the LLM wrote it (journal.go), and
//     the values in credentials files are masked (credentials.go), before the rules run.
package localtool

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/cmd/internal/localtool/credfile"
	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/redact"
)

// The names by which tool_egress knows a client's own tools, as in "builtin.Bash", and the
// programs that talk to other hosts, as in "network.curl".
const (
	BuiltInServer = "builtin"
	networkServer = "network"
)

// Options configure [Tools].
type Options struct {
	// Project, if not nil, is the folder that the agent works in.
	Project *credfile.Project
	// IsWrapped, if set, reports whether an MCP tool stands behind mcp-proxy, which takes tokens.
	IsWrapped func(tool string) bool
}

// Tools serves the requests of one or more coding agents. It is safe for concurrent use.
type Tools struct {
	Options
	runtime *home.Runtime
	journal *journal
	// cleanResults has the hashes of the tools' results that hold no credentials.
	cleanResults *lru.Cache[resultKey, struct{}]
	// standIns has what stood for each credential lately.
	standIns *lru.Cache[credentialKey, standIn]
}

// Tune sets the hooks of one request in the named session.
func (t *Tools) Tune(options *llmproxy.Options, sessionID string) {
	if options.Label != nil { // one-way masking has nothing to restore
		return
	}
	turn := &turn{Tools: t, session: options.Session, scopes: options.Scopes}
	turn.journalID = options.Session.Owner() + "\x00" + sessionID
	options.BeforeMask = turn.beforeMask
	options.RestoreCall = turn.restoreCall
}

// A turn is one request and its reply.
type turn struct {
	*Tools
	session   *redact.Session
	scopes    []string
	journalID string
	history   history
}

func (t *turn) beforeMask(ctx context.Context, to dialect.Endpoint, body []byte) ([]byte, error) {
	var ok bool
	if t.history, ok = readHistory(body); !ok || to.Conversation == nil {
		return body, nil // masking refuses what is not JSON
	}
	t.journal.refresh()
	edits := &editList{tape: &t.history.tape}
	var results []exchange
	for _, x := range t.history.exchanges {
		if !t.undoRefusal(edits, x) {
			t.undoValues(edits, x.args)
			results = append(results, x)
		}
	}
	if err := t.maskCredentials(ctx, edits, results); err != nil {
		return nil, err
	}
	if len(edits.edits) == 0 {
		return body, nil
	}
	return edits.apply(), nil
}
