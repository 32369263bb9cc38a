// Package hooks is the PreToolUse hooks that keep a client's built-in file and
// shell tools away from what redaction and the org chart protect. A check
// returns nil to let a call through, and otherwise a reason for the LLM.
//
// They are heuristics, and no sandbox: a program can always build a path that
// its command line does not show.
package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
)

const (
	maxEventBytes = 64 << 20
	maxFileBytes  = 16 << 20
	maxPathBytes  = 4096
)

// The guards read Claude Code's events. These are its built-in tools, by what they do.
var (
	readTools  = agents.ClaudeCode.Hooks.Tools.Read
	writeTools = agents.ClaudeCode.Hooks.Tools.Write
	shellTools = agents.ClaudeCode.Hooks.Tools.Shell
)

// An Event is one call of a tool that is about to run.
type Event struct {
	tool, dir string
	input     input
	getenv    func(string) string
}

type edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

type input struct {
	edit
	File      string `json:"file_path"`
	Notebook  string `json:"notebook_path"`
	Content   string `json:"content"`
	Source    string `json:"new_source"`
	Edits     []edit `json:"edits"`
	Command   string `json:"command"`
	Path      string `json:"path"`
	Glob      string `json:"glob"`
	Type      string `json:"type"`
	Mode      string `json:"output_mode"`
	Pattern   string `json:"pattern"`
	Multiline bool   `json:"multiline"`
	// Socket stands in the place of Command when Monitor watches a WebSocket.
	Socket jsontext.Value `json:"ws"`
}

// ReadEvent reads a hook's standard input. The environment is for the
// variables in a command.
func ReadEvent(r io.Reader, getenv func(string) string) (*Event, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxEventBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxEventBytes {
		return nil, fmt.Errorf("the hook's input is larger than %d MiB", maxEventBytes>>20)
	}
	var raw struct {
		Tool  string         `json:"tool_name"`
		Dir   string         `json:"cwd"`
		Input jsontext.Value `json:"tool_input"`
	}
	// The decoder's messages may quote a value.
	if json.Unmarshal(data, &raw) != nil || raw.Tool == "" {
		return nil, errors.New("the hook's input is not a JSON object with one tool_name")
	}
	if raw.Tool == "Shell" { // Cursor's name, when it runs the hooks in Claude Code's settings
		raw.Tool = "Bash"
	}
	e := &Event{tool: raw.Tool, dir: raw.Dir, getenv: getenv}
	if !e.is(readTools) && !e.is(writeTools) && !e.is(shellTools) {
		return e, nil
	}
	if raw.Input.Kind() != '{' || json.Unmarshal(raw.Input, &e.input) != nil {
		return nil, fmt.Errorf("the tool_input of %s cannot be read", e.tool)
	}
	if !filepath.IsAbs(e.dir) {
		if e.dir, err = filepath.Abs(e.dir); err != nil {
			return nil, err
		}
	}
	switch name := e.fileName(); {
	case e.is(shellTools) && e.input.Command == "" && (e.tool != "Monitor" || e.input.Socket == nil):
		return nil, fmt.Errorf("the tool_input of %s has no command", e.tool)
	case !e.is(shellTools) && (name == "" || len(name) > maxPathBytes || strings.ContainsRune(name, 0)):
		return nil, fmt.Errorf("the tool_input of %s names no file", e.tool)
	}
	return e, nil
}

func (e *Event) is(tools []string) bool { return slices.Contains(tools, e.tool) }

func (e *Event) fileName() string {
	switch e.tool {
	case "Grep":
		return cmp.Or(e.input.Path, ".")
	case "NotebookEdit":
		return e.input.Notebook
	}
	return e.input.File
}

// file returns the path that a file tool acts on.
func (e *Event) file() string { return e.abs(e.dir, strings.TrimSpace(e.fileName())) }

func (e *Event) abs(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		name = cmp.Or(e.getenv("HOME"), e.getenv("USERPROFILE")) + rest
	}
	return shell.Command{Dir: dir}.Abs(name)
}

func (e *Event) commands() ([]shell.Command, error) {
	if e.tool == "PowerShell" {
		return shell.PowerShell(e.input.Command, e.dir, e.getenv)
	}
	return shell.Bash(e.input.Command, e.dir, e.getenv)
}

func (e *Event) edits() []edit {
	if e.tool == "Edit" {
		return []edit{e.input.edit}
	}
	return e.input.Edits
}

// current returns what the file holds now, which for a missing one is nothing.
func (e *Event) current() (string, error) {
	info, err := os.Stat(e.file())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return "", fmt.Errorf("the file is not a regular one of at most %d MiB, so the change cannot be checked",
			maxFileBytes>>20)
	}
	data, err := os.ReadFile(e.file())
	if err != nil {
		return "", errors.New("the file cannot be read, so the change cannot be checked")
	}
	return string(data), nil
}

// result returns what the file would hold after the call, with \n for each line break.
func (e *Event) result(text string) (string, error) {
	if e.tool == "Write" {
		return e.input.Content, nil
	}
	unix := strings.NewReplacer("\r\n", "\n").Replace
	text = unix(text)
	for _, edit := range e.edits() {
		old := unix(edit.Old)
		count := 1
		if edit.All {
			count = -1
		}
		// A client may match loosely, and then the outcome is not known.
		if !strings.Contains(text, old) || old == "" && text != "" {
			return "", errors.New("old_string is not in the file exactly, so the change cannot be checked")
		}
		if len(text)+strings.Count(text, old)*len(edit.New) > maxFileBytes {
			return "", fmt.Errorf("the file would be larger than %d MiB", maxFileBytes>>20)
		}
		text = strings.Replace(text, old, unix(edit.New), count)
	}
	if len(e.edits()) == 0 {
		return "", errors.New("the change cannot be checked")
	}
	return text, nil
}
