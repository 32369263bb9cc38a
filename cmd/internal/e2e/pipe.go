package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
)

// A Pipe talks JSON-RPC to a process, with no SDK in between.
type Pipe struct {
	Cmd    *exec.Cmd
	In     io.WriteCloser
	Out    *bufio.Reader
	Stderr SyncBuffer
	ID     int // of the latest request
}

// Pipe starts a process that runs until it is closed or the test ends.
func (h *Home) Pipe(argv ...string) *Pipe {
	p := &Pipe{Cmd: h.Command(argv...)}
	p.In = must(p.Cmd.StdinPipe())
	p.Out = bufio.NewReader(must(p.Cmd.StdoutPipe()))
	p.Cmd.Stderr = &p.Stderr
	must(0, p.Cmd.Start())
	h.Cleanup(func() { _ = p.Close() })
	return p
}

// Close closes the process's stdin, and waits for it to exit.
func (p *Pipe) Close() error {
	_ = p.In.Close()
	return p.Cmd.Wait()
}

// Send writes one line to the process.
func (p *Pipe) Send(line string) { must(io.WriteString(p.In, line+"\n")) }

// Next reads one line from the process.
func (p *Pipe) Next() string { return must(p.Out.ReadString('\n')) }

// Ask sends a request, and returns the next line that the process writes.
func (p *Pipe) Ask(method, params string) string {
	p.ID++
	p.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, p.ID, method, params))
	return p.Next()
}

// Call calls an MCP tool with args, a JSON object.
func (p *Pipe) Call(tool, args string) string {
	return p.Ask("tools/call", `{"name":"`+tool+`","arguments":`+args+`}`)
}

// Initialize does MCP's handshake, and returns the server's answer.
func (p *Pipe) Initialize() string {
	const params = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}`
	answer := p.Ask("initialize", params)
	p.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return answer
}
