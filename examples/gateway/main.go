// Gateway runs both binaries on one session. A tool returns a customer through
// mcp-proxy, the provider behind the gateway sees a token, and the user reads
// the name. The tool's server and the provider are stand-ins on loopback.
//
// This example is a module of its own, since it uses OpenAI's SDK. Run it inside
// the checkout, where go.work lets it build the binaries.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	crm := httptest.NewServer(newCRM())
	defer crm.Close()
	provider := httptest.NewServer(http.HandlerFunc(serveProvider))
	defer provider.Close()

	home, err := os.MkdirTemp("", "redactkit")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	if err := setUp(home, provider.URL); err != nil {
		return err
	}

	gateway := command(home, "redactkit", "gateway", "--listen", "127.0.0.1:0")
	gatewayURL, stop, err := listen(gateway)
	if err != nil {
		return err
	}
	defer stop()

	result, err := callTool(ctx, command(home, "mcp-proxy", "--server", "crm", "--url", crm.URL))
	if err != nil {
		return err
	}
	client := openai.NewClient(option.WithBaseURL(gatewayURL + "/v1"))
	reply, err := client.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.UserMessage("Who is our best customer?"),
			openai.ToolMessage(result, "call_1"),
		},
	})
	if err != nil {
		return err
	}
	fmt.Println("the user reads:", reply.Choices[0].Message.Content)
	return nil
}

// setUp builds both binaries into home, and points the gateway at the provider.
func setUp(home, providerURL string) error {
	const commands = "github.com/redactkit/redactkit/cmd/"
	build := exec.Command("go", "build", "-o", home, commands+"redactkit", commands+"mcp-proxy")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the binaries: %w\n%s", err, out)
	}
	config := fmt.Appendf(nil, "[gateway.upstreams.openai]\nurl = %q\n", providerURL)
	return os.WriteFile(filepath.Join(home, "config.toml"), config, 0o600)
}

// command runs one of the binaries. Both get the same home and session,
// which is what lets the gateway restore the proxy's tokens.
func command(home, binary string, args ...string) *exec.Cmd {
	args = append(args, "--home", home, "--session", "chat-1")
	return exec.Command(filepath.Join(home, binary), args...)
}

// listen starts a server, and reads its URL from the first line that it prints.
func listen(server *exec.Cmd) (url string, stop func(), err error) {
	stderr, err := server.StderrPipe()
	if err != nil {
		return "", nil, err
	}
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		stop()
		return "", nil, fmt.Errorf("the server did not start: %s", line)
	}
	return url, stop, nil
}

// callTool asks the CRM for its best customer through the proxy, and returns the masked result.
func callTool(ctx context.Context, proxy *exec.Cmd) (string, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	conn, err := client.Connect(ctx, &mcp.CommandTransport{Command: proxy}, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	result, err := conn.CallTool(ctx, &mcp.CallToolParams{Name: "best_customer"})
	if err != nil {
		return "", err
	}
	return result.Content[0].(*mcp.TextContent).Text, nil
}

// newCRM returns an MCP server that knows nothing of redaction.
func newCRM() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "best_customer"}, bestCustomer)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func bestCustomer(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	return nil, map[string]string{"customer_name": "王小明"}, nil
}

// serveProvider stands in for an LLM's API. Its reply quotes the first token of the request.
func serveProvider(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	token := regexp.MustCompile(`REDACT:\w+:\w+`).Find(body)
	fmt.Printf("the provider sees: <%.14s…>\n", token)
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"Your best customer is <%s>."}}]}`, token)
}
