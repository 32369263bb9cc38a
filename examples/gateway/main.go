// Gateway runs both binaries on one session. A tool returns a customer through
// mcp-proxy, the provider behind the gateway sees a token, and the user reads
// the name. The tool's server and the provider are stand-ins on loopback.
package main

import (
	"bufio"
	"context"
	"errors"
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
	home, err := os.MkdirTemp("", "redactkit")
	if err == nil {
		err = errors.Join(run(context.Background(), home), os.RemoveAll(home))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func crm() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "best_customer"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return nil, map[string]string{"customer_name": "王小明"}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func provider(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	token := regexp.MustCompile(`REDACT:\w+:\w+`).Find(body)
	fmt.Printf("the provider sees: <%.14s…>\n", token)
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"Your best customer is <%s>."}}]}`, token)
}

func run(ctx context.Context, home string) error {
	tools, model := httptest.NewServer(crm()), httptest.NewServer(http.HandlerFunc(provider))
	defer tools.Close()
	defer model.Close()
	if out, err := exec.Command("go", "build", "-o", home, "github.com/redactkit/redactkit/cmd/...").CombinedOutput(); err != nil {
		return fmt.Errorf("building the binaries: %w\n%s", err, out)
	}
	if err := os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, "[gateway.upstreams.openai]\nurl = %q\n", model.URL), 0o600); err != nil {
		return err
	}
	binary := func(name string, args ...string) *exec.Cmd {
		return exec.Command(filepath.Join(home, name), append(args, "--home", home, "--session", "chat-1")...)
	}

	gateway := binary("redactkit", "gateway", "--listen", "127.0.0.1:0")
	stderr, err := gateway.StderrPipe()
	if err = errors.Join(err, gateway.Start()); err != nil {
		return err
	}
	defer func() { _, _ = gateway.Process.Kill(), gateway.Wait() }()
	ready, _ := bufio.NewReader(stderr).ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(ready), "listening on ")
	if !ok {
		return errors.New(ready)
	}

	proxy, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx,
		&mcp.CommandTransport{Command: binary("mcp-proxy", "--server", "crm", "--url", tools.URL)}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = proxy.Close() }()
	result, err := proxy.CallTool(ctx, &mcp.CallToolParams{Name: "best_customer"})
	if err != nil {
		return err
	}

	client := openai.NewClient(option.WithBaseURL(address + "/v1"))
	reply, err := client.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{Messages: []openai.ChatCompletionMessageParamUnion{
		openai.UserMessage("Who is our best customer?"), openai.ToolMessage(result.Content[0].(*mcp.TextContent).Text, "call_1"),
	}})
	if err == nil {
		fmt.Println("the user reads:", reply.Choices[0].Message.Content)
	}
	return err
}
