package localtool

import (
	"context"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/localtool/escape"
	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// Local tools never get a token, so whatever looks like one in their results was in a file.
// The agent may write that back, as the text that it is.

// printsTokens matches the arguments of a call whose result has real tokens all the same.
var printsTokens = regexp.MustCompile(refusalKey + `|\bmcp__|\bredactkit +(?:redact|values)\b`)

// wasRead reports whether a local tool's result holds a text, before any masking.
func (t *turn) wasRead(text string) bool {
	tape := &t.history.tape
	for _, x := range t.history.exchanges {
		if x.result == jsontape.None || !escape.ReadsLocally(x.tool) || !token.MayHold(tape.Raw(x.result)) ||
			printsTokens.MatchString(tape.Raw(x.args)) {
			continue
		}
		if holds(tape, x.result, text) {
			return true
		}
	}
	return false
}

// holds reports whether a string at or below a node has a text in it.
func holds(tape *jsontape.Tape, root int32, text string) bool {
	inJSON := jsontape.Escape(text, 1) // as Codex's exec prints a command's output
	for node := range stringsIn(tape, root) {
		if whole := tape.Text(node); strings.Contains(whole, text) || strings.Contains(whole, inJSON) {
			return true
		}
	}
	return false
}

// isFileText decides on what looks like a token in a call. A file can also hold a real token
// of this session, which the LLM has seen for its value too. Then the rest of the line decides.
func (t *turn) isFileText(ctx context.Context, text string, at escape.Span) bool {
	written := text[at.Start:at.End]
	if !t.wasRead(written) {
		return false
	}
	value, err := t.session.Restore(ctx, written, redact.Recipient{ID: t.session.Owner(), Scopes: t.scopes})
	if err != nil || value == written || !holds(&t.history.tape, 0, value) {
		return err == nil
	}
	lineStart := strings.LastIndexByte(text[:at.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[at.End:], "\n")
	line := strings.TrimSpace(strings.TrimLeft(text[lineStart:at.End], "+-") + rest)
	return line != written && t.wasRead(line)
}

// tokenRemains matches what [token.Damaged] might object to.
var tokenRemains = regexp.MustCompile(`(?i)<? ?REDACT ?:[\w :]*>?|MASK\\*_[\w\\]*?\d+(?:\.\.\.|…)?`)

// checkDamage denies a call that holds the remains of a token, unless a file held them.
func (t *turn) checkDamage(ctx context.Context, call *dialect.Call, tool string) error {
	if _, isDamaged := token.Damaged(call.Args); !isDamaged || escape.Prompts(tool) {
		return nil
	}
	args := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(call.Args)
	rest := tokenRemains.ReplaceAllStringFunc(args, func(remains string) string {
		if t.wasRead(strings.TrimSpace(remains)) {
			return " "
		}
		return remains
	})
	if _, isDamaged := token.Damaged(rest); !isDamaged {
		return nil
	}
	denied := redact.ToolCall{Server: BuiltInServer, Tool: call.Tool, Args: rawjson.Quote(rest), Scopes: t.scopes}
	return t.session.BeforeCall(ctx, &denied)
}
