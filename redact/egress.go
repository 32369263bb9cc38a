package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/token"
)

const (
	egressRestore     = "restore"
	egressPassthrough = "passthrough"
)

// An EgressError denies a tool call for the tokens in its arguments.
type EgressError struct {
	Tool string
	// Tokens is how many the arguments hold.
	Tokens int
	// Reason names the category, and what would allow the call.
	Reason string

	code string // for the audit log
}

func (e *EgressError) Error() string { return "call to " + e.Tool + " denied: " + e.Reason }

// BeforeCall decides on the tokens in a call's arguments. It puts their values
// in if [Config.ToolEgress] and their scopes allow all of them, and otherwise
// returns an [*EgressError]. Arguments without tokens pass as they are.
func (s *Session) BeforeCall(ctx context.Context, call *ToolCall) error {
	call.state = nil
	c, err := s.pin(call)
	if err != nil || c.engine.disabled || call.KeepTokens {
		return err
	}
	rule := c.engine.egressFor(c.name)
	if rule.RestoreArgs == egressPassthrough {
		return nil
	}
	out, err := s.release(ctx, c, c.args[0].Src, rule)
	if err != nil || out == nil {
		return err
	}
	call.Args, c.args = out, nil
	return c.readArgs(out)
}

// egressFor returns the rule with the tool's name, or else with its longest prefix.
func (e *engine) egressFor(tool string) Egress {
	if rule, ok := e.egress[tool]; ok {
		return rule
	}
	best := ""
	for pattern := range e.egress {
		if len(pattern) > len(best) && names.Glob(pattern, tool) {
			best = pattern
		}
	}
	return e.egress[best]
}

// release restores every token in a JSON value, or none. It returns nil if there are none.
func (s *Session) release(ctx context.Context, c *callState, doc string, rule Egress) ([]byte, error) {
	var categories []string
	seen := 0
	for _, m := range token.All(doc) {
		if seen++; len(categories) < 64 && !slices.Contains(categories, m.Category) {
			categories = append(categories, m.Category)
		}
	}
	denial := checkRule(c.name, doc, rule, categories)
	if denial == nil && seen == 0 {
		return nil, nil
	}
	var out []byte
	var lines []auditLine
	var err error
	if denial == nil {
		r := newRestorer(true, false)
		err = s.with(ctx, c.engine, nil, func(t *txn) error {
			out = r.feed(doc, true, func(tok token.Token) (*entry, string) {
				e, why := c.entitled(t, tok, &lines)
				denial = cmp.Or(denial, why)
				return e, ""
			})
			if denial != nil {
				return denial
			}
			t.audit = c.allowedLines(r.restored, seen, rule)
			return nil
		})
		c.restored = append(c.restored, r.restored...)
	}
	if denial == nil && err != nil {
		return nil, err
	} else if denial == nil {
		return out, nil
	}
	denial.Tool, denial.Tokens = c.name, seen
	lines = append(lines, auditLine{Event: "egress_deny", Agent: c.agent, Tool: c.name, Reason: denial.code, TokensSeen: &seen})
	return nil, errors.Join(denial, s.record(time.Now(), lines...))
}

func checkRule(tool, doc string, rule Egress, categories []string) *EgressError {
	table := "[redaction.tool_egress." + strconv.Quote(tool) + "]"
	category, damaged := token.Damaged(doc)
	switch {
	case damaged:
		reason := fmt.Sprintf("its arguments hold a damaged %s; copy tokens exactly and whole", strings.TrimSpace(category+" token"))
		if rule.RestoreArgs != egressRestore {
			reason += ". To receive values at all, the tool needs " + table + " restore_args = true"
		}
		return &EgressError{code: "damaged_token", Reason: reason}
	case len(categories) > 0 && rule.RestoreArgs != egressRestore:
		return &EgressError{code: "tool_not_allowed", Reason: fmt.Sprintf(
			"its arguments hold a token for %s, and this tool may not receive hidden values. The operator can allow it with %s restore_args = true",
			strings.Join(categories, ", "), table)}
	}
	for _, category := range categories {
		if rule.Categories != nil && !slices.Contains(rule.Categories, category) {
			return &EgressError{code: "category_not_allowed", Reason: fmt.Sprintf(
				`this tool may not receive %s values. The operator can allow it with %s categories = ["%s"]`,
				category, table, strings.Join(append(slices.Clone(rule.Categories), category), `", "`))}
		}
	}
	return nil
}

// entitled returns a token's entry if the calling agent may pass its value on.
func (c *callState) entitled(t *txn, tok token.Token, lines *[]auditLine) (*entry, *EgressError) {
	e, expired := t.lookup(tok)
	switch {
	case expired != 0:
		return nil, &EgressError{code: "expired_token", Reason: "a token for " + tok.Category + " has expired (redaction.vault_ttl_hours); read the value again"}
	case e == nil:
		return nil, &EgressError{code: "unknown_token", Reason: "a token for " + tok.Category + " is not one of this session's; copy tokens exactly and whole"}
	case !e.policy.scope.admits(true, c.scopes):
		*lines = append(*lines, auditLine{
			Event: "restore_denied", Agent: c.agent, Caller: c.caller(), Target: "tool:" + c.name,
			Token: tok.String(), RequiredScope: e.policy.scope.String(),
		})
		return nil, &EgressError{code: "scope_unmet", Reason: fmt.Sprintf(
			"a token for %s needs the scopes of its rule's restore_scope, which the agent lacks. The operator can grant them with --scope %s",
			tok.Category, strings.Join(e.policy.scope.list(), " --scope "))}
	}
	return e, nil
}

func (c *callState) caller() string { return callerName("agent", c.agent, c.scopes) }

func (c *callState) allowedLines(restored []restoredValue, count int, rule Egress) []auditLine {
	lines := []auditLine{{Event: "egress_allow", Agent: c.agent, Tool: c.name, TokensRestored: count}}
	for _, v := range restored {
		tok := token.Token{Category: v.policy.category, Hash: v.hash}.String()
		lines[0].Tokens = append(lines[0].Tokens, tok)
		if rule.AuditReveal {
			lines = append(lines, auditLine{Event: "restore_ok", Agent: c.agent, Caller: c.caller(), Target: "tool:" + c.name, Token: tok})
		}
	}
	return lines
}

// decideForTool is egress for a call that a model has only asked for. A token
// that the tool may not have stays, for whoever runs the call to deny.
func (r *reveal) decideForTool(t *txn, tok token.Token) *entry {
	call := ToolCall{}
	call.Server, call.Tool = envelope.SplitTool(r.tool.Name)
	c := &callState{name: call.Name(), scopes: r.to.Scopes}
	rule := r.engine.egressFor(c.name)
	if call.Tool == "" || checkRule(c.name, "", rule, []string{tok.Category}) != nil {
		return nil
	}
	var lines []auditLine
	e, _ := c.entitled(t, tok, &lines)
	if e != nil {
		lines = c.allowedLines([]restoredValue{{hash: e.hash, policy: e.policy}}, 1, rule)
	}
	if tok.Category = strings.Clone(tok.Category); !r.audited[tok] {
		r.audited[tok], t.audit = true, append(t.audit, lines...)
	}
	return e
}
