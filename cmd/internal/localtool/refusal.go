package localtool

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/jsontape"
)

// A gateway cannot answer a tool call itself. So a refused call goes to the client with
// arguments that fit no tool, and the client answers with an error. The arguments carry the
// reason and the LLM's own arguments, and in the next request both are put in their places.

const refusalKey = "redactkit_refused"

// refusedArguments returns what a client gets in place of a call's arguments.
func refusedArguments(args, reason string, hasRequiredArguments bool) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	payload := quote(refusalKey + "." + encode(reason) + "." + encode(args) + ".")
	if !hasRequiredArguments { // any object might be a valid call
		return "[" + quote(reason) + "," + payload + "]"
	}
	return `{"reason":` + quote(reason) + `,"` + refusalKey + `":` + payload + "}"
}

var refusalPayload = regexp.MustCompile(refusalKey + `\.([\w-]+)\.([\w-]+)\.`)

// undoRefusal reports whether a call was refused. It then gives the call its arguments again,
// and the reason as its result.
func (t *turn) undoRefusal(edits *editList, x exchange) bool {
	tape := edits.tape
	if name := tape.Member(x.call, "name"); tape.Is(name, jsontape.String) {
		if own, isRenamed := strings.CutPrefix(tape.Text(name), dialect.RefusedPrefix); isRenamed {
			edits.setText(name, own)
		}
	}
	raw := tape.Raw(x.args)
	if !strings.Contains(raw, refusalKey) {
		return false
	}
	match := refusalPayload.FindStringSubmatch(raw)
	if match == nil {
		return false
	}
	reason, badReason := base64.RawURLEncoding.DecodeString(match[1])
	args, badArgs := base64.RawURLEncoding.DecodeString(match[2])
	if badReason != nil || badArgs != nil || !utf8.Valid(reason) || !utf8.Valid(args) {
		return false
	}
	switch _, err := jsontape.Parse(string(args)); {
	case tape.Is(x.args, jsontape.String) && tape.MemberText(x.call, "type") != "tool_use":
		edits.setText(x.args, string(args))
	case err == nil:
		edits.setJSON(x.args, string(args))
	default: // the reply was cut short
		edits.setJSON(x.args, "{}")
	}
	if x.result != jsontape.None {
		edits.setJSON(x.result, resultSaying(tape, x, "redactkit: this call did not run: "+string(reason)+"."))
	}
	return true
}

// resultSaying returns a failed tool's result in the form that its provider takes.
func resultSaying(t *jsontape.Tape, x exchange, text string) string {
	switch {
	case t.Is(x.result, jsontape.Object):
		return `{"error":` + quote(text) + "}"
	case t.Member(x.answer, "toolUseId") != jsontape.None:
		return `[{"text":` + quote(text) + "}]"
	case t.MemberText(x.answer, "type") == "shell_call_output":
		return `[{"stdout":"","stderr":` + quote(text) + `,"outcome":{"type":"exit","exit_code":1}}]`
	}
	return quote(text)
}
