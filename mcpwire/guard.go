package mcpwire

import (
	"context"
	"fmt"
	"io"

	"github.com/redactkit/redactkit/redact"
)

// MaxMessageBytes is the largest message that passes. A larger one gets a
// JSON-RPC error in its place.
const MaxMessageBytes = 64 << 20

// A Guard is the redaction between one server and its clients.
type Guard struct {
	// Manager holds the rules. Current, if set, is asked in its place before
	// each message, so that it can reload them first.
	Manager *redact.Manager
	Current func(context.Context) (*redact.Manager, error)

	// Owner and Session name the session. With no Session, each connection gets
	// a transient one. Over HTTP the header X-Redaction-Session comes first.
	Owner, Session string

	// Server is the prefix of the tools' names in rules: "<Server>.<tool>".
	Server string
	// Agent is who calls the tools, and Scopes is what they hold.
	Agent  string
	Scopes []string
	// Interceptors run between the session and the tool, so they see real values.
	Interceptors []redact.ToolInterceptor

	// Log receives a child's stderr, redacted, and notes of what was dropped.
	Log io.Writer
}

func (g Guard) logf(format string, args ...any) {
	if g.Log != nil {
		_, _ = fmt.Fprintf(g.Log, "redactkit: "+format+"\n", args...)
	}
}

// An Upstream is a server to stand in front of: a [Command] or a [Remote].
type Upstream interface {
	connect(*relay) (link, error)
}

// A link is one connection to an upstream. It hands what it receives to its relay.
type link interface {
	// send queues a message. The request is nil unless the message is one.
	send(m message, req *request) error
	// abandon is told that the client no longer waits for a request.
	abandon(req *request, notice message)
	// close lets the upstream finish what it can, unless ctx has ended.
	close(ctx context.Context)
}
