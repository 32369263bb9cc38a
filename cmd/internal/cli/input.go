package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/redact"
)

const maxFileBytes = 256 << 20

// openInput returns the named file, or standard input, as UTF-8 without a byte-order mark.
func openInput(cmd *cobra.Command, args []string) (io.Reader, func(), error) {
	source := cmd.InOrStdin()
	done := func() {}
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, nil, err
		}
		source = file
		done = func() { _ = file.Close() }
	}
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop)), done, nil
}

func readInput(cmd *cobra.Command, args []string) ([]byte, error) {
	source, done, err := openInput(cmd, args)
	if err != nil {
		return nil, err
	}
	defer done()
	data, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the input is larger than %d MiB; split it", maxFileBytes>>20)
	}
	return data, err
}

// callFlags describe the tool call that an input is the result of.
type callFlags struct {
	tool string
	args []string
}

func (f *callFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.tool, "tool", "",
		"treat the input as the result of `TOOL` (server.tool for a proxied one), so that its field rules apply")
	cmd.Flags().StringArrayVar(&f.args, "arg", nil, "an argument of that call, as `KEY=VALUE`; repeatable")
}

// call returns the tool call that the flags describe, or nil if they name no tool.
func (f *callFlags) call(c *common) (*redact.ToolCall, error) {
	args := map[string]string{}
	for _, arg := range f.args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok || f.tool == "" {
			return nil, clikit.Usagef("--arg takes KEY=VALUE, and needs --tool")
		}
		args[key] = value
	}
	if f.tool == "" {
		return nil, nil
	}
	call := &redact.ToolCall{Tool: f.tool, Agent: c.AgentID(), Scopes: c.Scopes}
	if server, tool, proxied := strings.Cut(f.tool, "."); proxied {
		call.Server = server
		call.Tool = tool
	}
	var err error
	call.Args, err = json.Marshal(args)
	return call, err
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// isDocument reports whether data is a JSON object or array. A lone number or word counts as text.
func isDocument(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[') && json.Valid(data)
}
