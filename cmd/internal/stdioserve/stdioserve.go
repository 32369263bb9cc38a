// Package stdioserve is a stdio transport for a server of the MCP SDK. The SDK's own ends the session at the
// first line that it cannot read, and drops the replies under way when its input closes.
package stdioserve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/mcpwire"
)

// drainTime is how long the replies under way may take after the input has closed.
const drainTime = time.Minute

// A Transport serves one client, a message or batch to a line.
type Transport struct {
	In  io.Reader
	Out io.Writer
}

// Connect starts reading the input.
func (t Transport) Connect(context.Context) (mcp.Connection, error) {
	c := &connection{
		out:      t.Out,
		incoming: make(chan jsonrpc.Message),
		closed:   make(chan struct{}),
		answered: make(chan struct{}, 1),
		pending:  map[jsonrpc.ID]*line{},
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	go c.readLines(t.In)
	return c, nil
}

type connection struct {
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	answered chan struct{}

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]*line
}

// A line gathers the answers to one line of the input.
type line struct {
	isBatch bool
	open    int
	answers [][]byte
}

func (c *connection) readLines(in io.Reader) {
	defer close(c.incoming)
	for lines := sse.NewLines(in, mcpwire.MaxMessageBytes); ; {
		text, err := lines.Next()
		if _, isTooLong := errors.AsType[*sse.TooLong](err); isTooLong {
			c.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than %d MiB", mcpwire.MaxMessageBytes>>20))
			continue
		}
		if err != nil {
			c.drain()
			return
		}
		for _, message := range c.parse(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))) {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
	}
}

func (c *connection) drain() {
	timeout := time.After(drainTime)
	for {
		c.mu.Lock()
		isIdle := len(c.pending) == 0
		c.mu.Unlock()
		if isIdle {
			return
		}
		select {
		case <-c.answered:
		case <-c.closed:
			return
		case <-timeout:
			return
		}
	}
}

// parse returns a line's messages, and answers for the parts that are none.
func (c *connection) parse(text []byte) []jsonrpc.Message {
	if len(text) == 0 {
		return nil
	}
	if !json.Valid(text) {
		c.refuse(jsonrpc.CodeParseError, "the message is not valid JSON, or is nested more than 10000 deep")
		return nil
	}
	parts, isBatch := rawjson.Elements(text)
	if len(parts) == 0 {
		parts = [][]byte{text}
		isBatch = false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l := &line{isBatch: isBatch}
	var messages []jsonrpc.Message
	for _, part := range parts {
		if message := c.accept(l, part); message != nil {
			messages = append(messages, message)
		}
	}
	_ = c.flush(l) // a client that has gone closes the input too
	return messages
}

// accept decodes one part of a line, or else adds its error to the line. The caller holds the mutex.
func (c *connection) accept(l *line, part []byte) jsonrpc.Message {
	object, _ := rawjson.Parse(part) // what is no object fails below
	message, err := jsonrpc.DecodeMessage(object.With("jsonrpc", []byte(`"2.0"`)).Bytes())
	request, isRequest := message.(*jsonrpc.Request)
	isAnswer := object.Get("result") != nil || object.Get("error") != nil
	switch {
	case err != nil || !isRequest && !isAnswer:
		l.answers = append(l.answers, failure(object.Get("id"), jsonrpc.CodeInvalidRequest, "the message is not valid JSON-RPC"))
		return nil
	case !isRequest:
	case request.Method == "notifications/cancelled":
		var id any
		_ = json.Unmarshal(rawjson.Get(request.Params, "requestId"), &id) // a bad id cancels nothing
		if id, err := jsonrpc.MakeID(id); err == nil && c.pending[id] != nil {
			_ = c.settle(id, nil)
		}
	case c.pending[request.ID] != nil:
		l.answers = append(l.answers, failure(object.Get("id"), jsonrpc.CodeInvalidRequest, "a request with this id is still under way"))
		return nil
	case request.IsCall() && request.Method != "subscriptions/listen": // which lasts as long as the client does
		c.pending[request.ID] = l
		l.open++
	}
	return message
}

func failure(id []byte, code int, message string) []byte {
	if id == nil || id[0] == '{' || id[0] == '[' {
		id = []byte("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, rawjson.Quote(message))
}

func (c *connection) refuse(code int, message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.flush(&line{answers: [][]byte{failure(nil, code, message)}})
}

// settle ends a pending request, with no answer if it was cancelled. The caller holds the mutex.
func (c *connection) settle(id jsonrpc.ID, answer []byte) error {
	l := c.pending[id]
	delete(c.pending, id)
	l.open--
	if answer != nil {
		l.answers = append(l.answers, answer)
	}
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return c.flush(l)
}

// flush writes a line's answers once it has them all. The caller holds the mutex.
func (c *connection) flush(l *line) error {
	if l.open > 0 || len(l.answers) == 0 {
		return nil
	}
	data := l.answers[0]
	if l.isBatch {
		data = rawjson.Array(l.answers)
	}
	l.answers = nil
	_, err := c.out.Write(append(data, '\n'))
	return err
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.incoming:
		if ok {
			return message, nil
		}
	case <-c.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && c.pending[response.ID] != nil {
		return c.settle(response.ID, data)
	}
	return c.flush(&line{answers: [][]byte{data}})
}

func (c *connection) Close() error {
	c.close()
	return nil
}

func (c *connection) SessionID() string { return "" }
