package agents

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// RunVariable is set for the command that "redactkit run" starts, and so for its MCP servers.
// It names that run's [Roster].
const RunVariable = "REDACTKIT_RUN"

// A Roster is a folder in which the MCP servers that take tokens sign in, so that the
// gateway leaves their calls to them.
type Roster string

// The starts of the names of a roster's files.
const (
	serverEntry = "server="
	toolEntry   = "tool="
)

// AddServer says that mcp-proxy stands before a server.
func (r Roster) AddServer(name string) error { return r.add(serverEntry + foldToolName(name)) }

// AddTool says that a tool of that name is redactkit's own, whatever its server is called.
func (r Roster) AddTool(name string) error { return r.add(toolEntry + foldToolName(name)) }

func (r Roster) add(entry string) error {
	if r == "" {
		return nil
	}
	err := os.WriteFile(filepath.Join(string(r), entry), nil, 0o600)
	if errors.Is(err, fs.ErrNotExist) { // the run has ended, and a shell has kept its variables
		return nil
	}
	return err
}

// Has reports whether a tool has signed in, under any client's way of joining a server's name to it.
func (r Roster) Has(tool string) bool {
	tool = foldToolName(tool)
	entries, _ := os.ReadDir(string(r)) // with none, the call is judged as any other
	for _, entry := range entries {
		if server, ok := strings.CutPrefix(entry.Name(), serverEntry); ok {
			if strings.HasPrefix(tool, server+"_") || strings.HasPrefix(tool, "mcp_"+server+"_") {
				return true
			}
		} else if own, ok := strings.CutPrefix(entry.Name(), toolEntry); ok && strings.HasSuffix(tool, "_"+own) {
			return true
		}
	}
	return false
}

// foldToolName joins a name's letters and digits with single underscores, since each client
// replaces other characters in its own way.
func foldToolName(name string) string {
	isOther := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isOther), "_")
}
