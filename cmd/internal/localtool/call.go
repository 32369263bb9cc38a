package localtool

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/localtool/escape"
	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// restoreCall gives a call all of its values, or refuses it.
func (t *turn) restoreCall(ctx context.Context, call *dialect.Call) (handled bool, err error) {
	if !token.MayHold(call.Args) {
		return true, nil
	}
	tool := call.Tool
	if call.Server != "" {
		tool = call.Server + "." + call.Tool
	}
	args, err := t.withValues(ctx, call, tool)
	reason, isRefused := reasonOf(err)
	switch {
	case isRefused:
		call.Args = refusedArguments(call.Args, reason, escape.IsBuiltIn(tool))
		call.IsRefused = true
	case err == nil:
		call.Args = args
	default:
		return false, err
	}
	return true, nil
}

// reasonOf returns what the LLM is told of an error that refuses one call, and not the whole reply.
func reasonOf(err error) (reason string, ok bool) {
	if denial, ok := errors.AsType[*redact.EgressError](err); ok {
		return strings.TrimSuffix(denial.Reason, "."), true
	}
	unescapable, ok := errors.AsType[escape.Error](err)
	return string(unescapable), ok
}

func (t *turn) withValues(ctx context.Context, call *dialect.Call, tool string) (string, error) {
	if err := t.checkDamage(ctx, call, tool); err != nil {
		return "", err
	}
	isText := func(text string, at escape.Span) bool { return t.isFileText(ctx, text, at) }
	parsed, err := escape.Read(call.Args, escape.Options{Tool: tool, IsJSON: call.IsJSON, IsText: isText})
	if err != nil {
		return "", err
	}
	byDestination := map[escape.Destination][]*escape.Slot{}
	for _, slot := range parsed.Slots {
		byDestination[slot.To] = append(byDestination[slot.To], slot)
	}
	for to, slots := range byDestination {
		if err := t.fill(ctx, call, to, slots); err != nil {
			return "", err
		}
	}
	args, changes, err := parsed.Write()
	if err != nil {
		return "", err
	}
	if err := t.learnSpellings(ctx, parsed.Slots); err != nil {
		return "", err
	}
	for _, change := range changes {
		for _, form := range []escape.Change{change, withoutChangeOfFolder(change)} {
			if err := t.journal.add(t.journalID, form); err != nil {
				return "", err
			}
		}
	}
	return args, nil
}

var changeOfFolder = regexp.MustCompile(`^cd [^&\n]+ && `)

// withoutChangeOfFolder returns a command as Claude Code keeps it, if it is in that folder already.
func withoutChangeOfFolder(command escape.Change) escape.Change {
	cut := len(changeOfFolder.FindString(command.Text))
	rest := escape.Change{Text: command.Text[cut:]}
	for _, edit := range command.Edits {
		if edit.Start >= cut {
			edit.Start -= cut
			edit.End -= cut
			rest.Edits = append(rest.Edits, edit)
		}
	}
	return rest
}

// fill gives values to the slots that have one destination.
func (t *turn) fill(ctx context.Context, call *dialect.Call, to escape.Destination, slots []*escape.Slot) error {
	var tools []redact.ToolCall
	switch to.Kind {
	case escape.LLM:
		return nil
	case escape.Local:
		tools = []redact.ToolCall{{Server: BuiltInServer, Tool: call.Tool}}
	case escape.Network:
		tools = []redact.ToolCall{{Server: networkServer, Tool: to.Name}}
	case escape.Tool:
		if t.IsWrapped != nil && t.IsWrapped(to.Name) {
			return nil // its proxy decides
		}
		tools = readingsOf(to.Name)
	}
	tokens := tokenList(slots)
	for _, tool := range tools {
		tool.ID = call.ID
		// This also has the session mask the values, however short, in this call and its result.
		session := t.session.With(redact.CallOptions{ForTool: &tool})
		values, err := session.RestoreJSON(ctx, tokens, redact.Recipient{ID: t.session.Owner(), Scopes: t.scopes})
		if _, isDenied := errors.AsType[*redact.EgressError](err); err != nil && !isDenied {
			return err
		}
		if err == nil && setValues(slots, values) {
			return nil
		}
	}
	// This says why not, and writes the audit line. If it has no objection, the tool takes tokens.
	denied := tools[0]
	denied.Args = tokens
	denied.Scopes = t.scopes
	err := t.session.BeforeCall(ctx, &denied)
	if denial, ok := errors.AsType[*redact.EgressError](err); ok && to.Kind == escape.Network {
		denial.Reason = "it talks to another host. Run that part as a call of its own, with no token. " +
			"Otherwise: " + denial.Reason
	}
	return err
}

// readingsOf returns the names that tool_egress may know a tool by, the likeliest first. Gemini CLI
// calls an MCP tool mcp_SERVER_TOOL, and opencode SERVER_TOOL, and either part may have a _ of its own.
func readingsOf(name string) (tools []redact.ToolCall) {
	add := func(server, tool string) {
		if server == BuiltInServer || server == networkServer { // an MCP server gets nothing by such a name
			server = "mcp__" + server
		}
		tools = append(tools, redact.ToolCall{Server: server, Tool: tool})
	}
	name = strings.Replace(strings.TrimPrefix(name, "mcp__"), "__", ".", 1)
	if server, tool, ok := strings.Cut(name, "."); ok {
		add(server, tool)
		return tools
	}
	rest, isMCP := strings.CutPrefix(name, "mcp_")
	for i, c := range rest {
		if c == '_' && i > 0 {
			add(rest[:i], rest[i+1:])
		}
	}
	if isMCP {
		return append(tools, redact.ToolCall{Tool: name})
	}
	return slices.Insert(tools, 0, redact.ToolCall{Tool: name})
}

// gluedMark stands before a token that a letter or digit touches, as one did in the call.
const gluedMark = "0"

func markOf(slot *escape.Slot) string {
	if slot.IsGlued {
		return gluedMark
	}
	return ""
}

func tokenList(slots []*escape.Slot) []byte {
	var list [][]byte
	for _, slot := range slots {
		list = append(list, rawjson.Quote(markOf(slot)+slot.Token.String()))
	}
	return rawjson.Array(list)
}

// setValues takes the values from a restored [tokenList], if it has all of them.
func setValues(slots []*escape.Slot, restored []byte) bool {
	values, _ := rawjson.Elements(restored)
	for i, slot := range slots {
		if i >= len(values) || rawjson.Text(values[i]) == markOf(slot)+slot.Token.String() {
			return false
		}
	}
	for i, slot := range slots {
		slot.HasValue = true
		slot.IsNumber = values[i][0] != '"'
		slot.Value = string(values[i])
		if !slot.IsNumber {
			slot.Value = strings.TrimPrefix(rawjson.Text(values[i]), markOf(slot))
		}
	}
	return true
}

// learnSpellings has the session mask each escaped value, since a tool may print its command,
// and a client may reword its history.
func (t *turn) learnSpellings(ctx context.Context, slots []*escape.Slot) error {
	byCategory := map[string][]string{}
	for _, slot := range slots {
		for _, spelling := range slot.Spellings {
			if !strings.Contains(spelling, slot.Value) && spelling != jsontape.Escape(slot.Value, 1) {
				byCategory[slot.Token.Category] = append(byCategory[slot.Token.Category], spelling)
			}
		}
	}
	for category, spellings := range byCategory {
		if _, err := maskAll(ctx, t.session, spellings, category); err != nil {
			return err
		}
	}
	return nil
}
