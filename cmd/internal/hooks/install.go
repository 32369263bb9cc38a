package hooks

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

type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	OnFailure string `json:"onFailure"`
}

type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// installed matches a handler of ours, and captures its flags.
var installed = regexp.MustCompile(`(?:^|\s)hook (?:data|agent)-file-guard(.*)`)

var errLayout = errors.New("its hooks are not laid out as Claude Code's are; nothing was changed")

// Install returns Claude Code's settings with both guards in them, run as the
// program with the flags. Handlers of ours that are there already are replaced,
// and keep their flags unless some are given. All else stays.
func Install(settings []byte, program string, flags []string) ([]byte, error) {
	text := bytes.TrimPrefix(settings, []byte("\ufeff"))
	root, err := parseJSON(string(text))
	if err != nil {
		return nil, errors.New("it is not a JSON object with distinct keys; nothing was changed")
	} else if root == nil {
		text = []byte("{}\n")
	}
	hooks, isTable := root["hooks"].(table)
	groups, isList := hooks["PreToolUse"].([]any)
	var patch []operation
	switch {
	case root["hooks"] == nil:
		patch = append(patch, operation{"add", "/hooks", table{"PreToolUse": []any{}}})
	case isTable && hooks["PreToolUse"] == nil:
		patch = append(patch, operation{"add", "/hooks/PreToolUse", []any{}})
	case !isList:
		return nil, errLayout
	}
	removals, tail := removeOurs(groups)
	words, err := quoteAll(append([]string{filepath.ToSlash(program)}, flags...))
	if err != nil {
		return nil, err
	} else if len(flags) > 0 {
		tail = " " + strings.Join(words[1:], " ")
	}
	ours := group{Matcher: strings.Join(slices.Concat(readTools, writeTools, shellTools), "|")}
	for _, guard := range []string{"data-file-guard", "agent-file-guard"} {
		ours.Hooks = append(ours.Hooks, handler{"command", words[0] + " hook " + guard + tail, "block"})
	}
	wanted, _ := parseJSON(string(encode(ours)))
	if len(removals) == 1 && slices.ContainsFunc(groups, func(g any) bool { return reflect.DeepEqual(g, wanted) }) {
		return settings, nil
	}
	document, err := hujson.Parse(bytes.Clone(text))
	if err != nil || document.Patch(encode(slices.Concat(patch, removals, []operation{{"add", "/hooks/PreToolUse/-", ours}}))) != nil {
		return nil, errLayout
	}
	return layOut(document.Pack(), text), nil
}

// removeOurs goes backwards, so that each index holds until it is used.
func removeOurs(groups []any) (patch []operation, flags string) {
	for i, g := range slices.Backward(groups) {
		entry, _ := g.(table)
		handlers, _ := entry["hooks"].([]any)
		var removals []operation
		for j, h := range slices.Backward(handlers) {
			fields, _ := h.(table)
			command, _ := fields["command"].(string)
			if match := installed.FindStringSubmatch(command); match != nil {
				removals, flags = append(removals, operation{Op: "remove", Path: fmt.Sprintf("/hooks/PreToolUse/%d/hooks/%d", i, j)}), cmp.Or(flags, match[1])
			}
		}
		if removals != nil && len(removals) == len(handlers) {
			removals = []operation{{Op: "remove", Path: fmt.Sprintf("/hooks/PreToolUse/%d", i)}}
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

// layOut indents as the old text did. Text with comments is left as it was patched.
func layOut(text, old []byte) []byte {
	indent := "  "
	if match := firstIndent.FindSubmatch(old); match != nil {
		indent = string(match[1])
	}
	var out bytes.Buffer
	if json.Indent(&out, bytes.TrimSpace(text), "", indent) != nil {
		return text
	}
	if out.WriteByte('\n'); bytes.Contains(old, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return out.Bytes()
}
