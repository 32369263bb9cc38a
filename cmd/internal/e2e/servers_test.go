package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
)

// serve runs one of the test binary's servers, on stdio, http or sse.
func serve(kind string, args []string) {
	transport := append(args, "stdio")[0]
	switch kind {
	case "marked":
		serveRaw((&planted{domain: markerDomain, asked: map[string]chan struct{}{}}).handle, transport)
	case "clean":
		serveRaw((&planted{asked: map[string]chan struct{}{}}).handle, transport)
	case "puppet":
		serveRaw(puppet, transport)
	case "modern":
		serveModern(transport)
	case "stubborn":
		beStubborn(args)
	}
}

func serveHTTP(handler http.Handler) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Fprintf(os.Stderr, "listening on http://%s\n", listener.Addr())
	panic(http.Serve(listener, handler))
}

func serveRaw(handle func([]byte, func(string)), transport string) {
	var mu sync.Mutex
	writer := func(w io.Writer, format string) func(string) {
		if response, ok := w.(http.ResponseWriter); ok {
			response.Header().Set("Content-Type", "text/event-stream")
		}
		return func(message string) {
			mu.Lock()
			defer mu.Unlock()
			_, _ = fmt.Fprintf(w, format, message)
			if flusher, ok := w.(http.Flusher); ok {
				flusher.Flush()
			}
		}
	}
	if transport == "stdio" {
		var running sync.WaitGroup
		lines := bufio.NewScanner(os.Stdin)
		for lines.Buffer(nil, 1<<27); lines.Scan(); {
			line := bytes.Clone(lines.Bytes())
			running.Go(func() { handle(line, writer(os.Stdout, "%s\n")) })
		}
		running.Wait()
		return
	}
	var streams sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("POST /mcp", func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		var m incoming
		if must(0, json.Unmarshal(body, &m)); m.ID == nil || m.Method == "" {
			w.WriteHeader(http.StatusAccepted)
		}
		handle(body, writer(w, "data: %s\n\n"))
	})
	mux.HandleFunc("GET /sse", func(w http.ResponseWriter, r *http.Request) {
		streams.Store(r.RemoteAddr, writer(w, "event: message\ndata: %s\n\n"))
		writer(w, "event: endpoint\ndata: /message?to=%s\n\n")(r.RemoteAddr)
		<-r.Context().Done()
	})
	mux.HandleFunc("POST /message", func(w http.ResponseWriter, r *http.Request) {
		send, _ := streams.Load(r.URL.Query().Get("to"))
		go handle(must(io.ReadAll(r.Body)), send.(func(string)))
		w.WriteHeader(http.StatusAccepted)
	})
	serveHTTP(mux)
}

// puppet does what a call's tool name says.
func puppet(raw []byte, send func(string)) {
	var m incoming
	if must(0, json.Unmarshal(raw, &m)); m.ID == nil {
		return
	}
	result := `{}`
	switch size, err := strconv.Atoi(m.Params.Name); {
	case m.Params.Name == "echo":
		result = `{"content":[{"type":"text","text":` + Encode(string(m.Params.Arguments)) + `}],"structuredContent":` + string(m.Params.Arguments) + `}`
	case m.Params.Name == "env":
		result = `{"content":[{"type":"text","text":` + Encode(strings.Join(os.Environ(), "\n")) + `}]}`
	case m.Params.Name == "prose": // this and the next come to 30 MiB, so that with tokens they stay within the limit
		result = `{"content":[{"type":"text","text":` + Encode(corpus.Prose(30<<20)) + `}]}`
	case m.Params.Name == "rows":
		rows := corpus.Rows(88_500)
		result = `{"content":[{"type":"text","text":` + Encode(rows) + `}],"structuredContent":` + rows + `}`
	case m.Params.Name == "exit":
		os.Exit(3)
	case err == nil: // a whole message of that many bytes
		const head, tail = `{"content":[{"type":"text","text":"`, ` kai@example.org"}]}`
		size -= len(`{"result":,"jsonrpc":"2.0","id":}` + head + tail + string(m.ID))
		result = head + strings.Repeat(`some words\n`, size/12) + strings.Repeat(" ", size%12) + tail
	}
	send(`{"result":` + result + `,"jsonrpc":"2.0","id":` + string(m.ID) + `}`)
}

// serveModern speaks the stateless revision, on the official SDK.
func serveModern(transport string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "modern", Version: "1"}, &mcp.ServerOptions{Instructions: "instructions" + markerDomain})
	schema := json.RawMessage(`{"type":"object","properties":{"to":{"type":"string","x-mcp-header":"To"}}}`)
	server.AddTool(&mcp.Tool{Name: "send", InputSchema: schema}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if req.Params.InputResponses == nil {
			ask := &mcp.ElicitParams{Message: "ask" + markerDomain, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"ok": ask}, RequestState: "4111111111111111"}, nil
		}
		text := fmt.Sprintf(`{"name":"al","real":%t,"state":%t}`, bytes.Contains(req.Params.Arguments, []byte(markerDomain)), req.Params.RequestState == "4111111111111111")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	})
	if transport == "stdio" {
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	serveHTTP(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
}

// beStubborn ignores both EOF and SIGTERM, and starts a child that does too, in a session of its own.
func beStubborn(args []string) {
	signal.Ignore(syscall.SIGTERM)
	fmt.Fprintf(os.Stderr, "pid %d\n", os.Getpid())
	if len(args) == 0 {
		argv := ownServer("stubborn", "child")
		if setsid, err := exec.LookPath("setsid"); err == nil {
			argv = append([]string{setsid}, argv...)
		}
		child := exec.Command(argv[0], argv[1:]...)
		child.Stderr = os.Stderr
		must(0, child.Start())
	}
	time.Sleep(2 * time.Minute)
}
