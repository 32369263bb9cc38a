package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/redactkit/redactkit/internal/rawjson"
)

type table = map[string]any

// A hookHandler is one command in Claude Code's settings.
type hookHandler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	OnFailure string `json:"onFailure"`
}

// A hookGroup is the handlers that run before the tools that Matcher names.
type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookHandler `json:"hooks"`
}

// A patchOp is one step of a JSON Patch.
type patchOp struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// guardCommand matches the command of one of redactkit's guards, and captures its flags.
var guardCommand = regexp.MustCompile(`(?:^|\s)hook (?:data|agent)-file-guard(.*)`)

var errHooksLayout = errors.New("its hooks are not laid out as Claude Code's are; nothing was changed")

// installClaudeHooks is [Hooks.Install] for Claude Code. Guards that are there
// already are replaced, and keep their flags unless some are given. All else stays.
func installClaudeHooks(settings []byte, program string, flags []string) ([]byte, error) {
	text := bytes.TrimPrefix(settings, []byte(bom))
	root, err := JSON.Decode(string(text))
	if err != nil {
		return nil, errors.New("it is not a JSON object with distinct keys; nothing was changed")
	}
	if root == nil {
		text = []byte("{}\n")
	}
	hooks, isTable := root["hooks"].(table)
	groups, isList := hooks["PreToolUse"].([]any)
	var patch []patchOp
	switch {
	case root["hooks"] == nil:
		patch = append(patch, patchOp{"add", "/hooks", table{"PreToolUse": []any{}}})
	case isTable && hooks["PreToolUse"] == nil:
		patch = append(patch, patchOp{"add", "/hooks/PreToolUse", []any{}})
	case !isList:
		return nil, errHooksLayout
	}
	removals, oldFlags := removeGuards(groups)
	guards, err := guardGroup(program, flags, oldFlags)
	if err != nil {
		return nil, err
	}
	wanted, _ := JSON.Decode(string(encode(guards))) // what was just encoded parses
	if len(removals) == 1 && slices.ContainsFunc(groups, func(g any) bool { return reflect.DeepEqual(g, wanted) }) {
		return settings, nil
	}
	patch = append(patch, removals...)
	patch = append(patch, patchOp{"add", "/hooks/PreToolUse/-", guards})
	patched, err := hujson.Parse(bytes.Clone(text))
	if err != nil {
		return nil, errHooksLayout
	}
	if err := patched.Patch(encode(patch)); err != nil {
		return nil, errHooksLayout
	}
	return indentLike(patched.Pack(), text), nil
}

// guardGroup returns the group that runs both guards. With no flags it uses oldFlags, which are shell text.
func guardGroup(program string, flags []string, oldFlags string) (hookGroup, error) {
	words, err := quoteAll(append([]string{filepath.ToSlash(program)}, flags...))
	if err != nil {
		return hookGroup{}, err
	}
	tail := oldFlags
	if len(flags) > 0 {
		tail = " " + strings.Join(words[1:], " ")
	}
	group := hookGroup{Matcher: strings.Join(claudeTools.All(), "|")}
	for _, guard := range []string{"data-file-guard", "agent-file-guard"} {
		command := words[0] + " hook " + guard + tail
		group.Hooks = append(group.Hooks, hookHandler{Type: "command", Command: command, OnFailure: "block"})
	}
	return group, nil
}

// removeGuards returns the patch that removes redactkit's guards, and the flags
// that they had. It goes backwards, so that each index holds until it is used.
func removeGuards(groups []any) (patch []patchOp, flags string) {
	for i, g := range slices.Backward(groups) {
		entry, _ := g.(table)
		handlers, _ := entry["hooks"].([]any)
		var removals []patchOp
		for j, h := range slices.Backward(handlers) {
			fields, _ := h.(table)
			command, _ := fields["command"].(string)
			if match := guardCommand.FindStringSubmatch(command); match != nil {
				path := fmt.Sprintf("/hooks/PreToolUse/%d/hooks/%d", i, j)
				removals = append(removals, patchOp{Op: "remove", Path: path})
				flags = cmp.Or(flags, match[1])
			}
		}
		if removals != nil && len(removals) == len(handlers) {
			removals = []patchOp{{Op: "remove", Path: fmt.Sprintf("/hooks/PreToolUse/%d", i)}}
		}
		patch = append(patch, removals...)
	}
	return patch, flags
}

func quoteAll(words []string) (quoted []string, _ error) {
	for _, word := range words {
		text, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return nil, errors.New("a path or an id has a control character, which a hook's command cannot hold")
		}
		quoted = append(quoted, text)
	}
	return quoted, nil
}

func encode(value any) []byte {
	data, _ := rawjson.Marshal(value) // it is always plain
	return data
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)`)

// indentLike indents as the old text did. Text with comments is left as it was patched.
func indentLike(text, old []byte) []byte {
	indent := "  "
	if match := firstIndent.FindSubmatch(old); match != nil {
		indent = string(match[1])
	}
	var out bytes.Buffer
	if json.Indent(&out, bytes.TrimSpace(text), "", indent) != nil {
		return text
	}
	out.WriteByte('\n')
	if bytes.Contains(old, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return out.Bytes()
}
