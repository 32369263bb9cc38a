package redact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/internal/restore"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// An EgressError denies a tool call for the tokens in its arguments.
type EgressError struct {
	Tool string
	// Tokens is how many the arguments hold.
	Tokens int
	// Reason names the category, and what would allow the call.
	Reason string

	code string // for the audit log
	// unmetScope is the audit line for a token whose scope the agent lacks.
	unmetScope *audit.Line
}

func (e *EgressError) Error() string { return "call to " + e.Tool + " denied: " + e.Reason }

// Safe returns the whole message, which is written for the LLM.
func (e *EgressError) Safe() string { return e.Error() }

// BeforeCall decides on the tokens in a call's arguments. It puts their values
// in if [Config.ToolEgress] and their scopes allow all of them, and otherwise
// returns an [*EgressError]. Arguments without tokens pass as they are.
func (s *Session) BeforeCall(ctx context.Context, call *ToolCall) error {
	c, err := s.beginAttempt(call)
	if err != nil {
		return err
	}
	rule := c.engine.rules.EgressFor(c.call.Name)
	if c.engine.rules.Disabled || call.KeepTokens || rule.Mode == rules.EgressPassthrough {
		return nil
	}
	out, err := s.releaseToCall(ctx, c, &c.call.Args[0], rule)
	if err != nil || out == nil {
		return err
	}
	call.Args = out
	c.call.Args = nil
	return c.addArgs(out)
}

// An egress is one agent's use of one tool, under that tool's rule.
type egress struct {
	tool, agent string
	scopes      []string
	rule        rules.Egress
	// requestedAs is set for a call in an LLM's reply.
	requestedAs *ToolCall
	// parsedArgs is nil unless the arguments have been parsed already.
	parsedArgs *jsontape.Tape
}

// maxNamedCategories bounds the categories that a denial lists.
const maxNamedCategories = 64

// releaseToCall is egress for a call that is about to run. The call remembers the values, to mask them in its result.
func (s *Session) releaseToCall(ctx context.Context, c *callState, args *jsontape.Tape, rule rules.Egress) ([]byte, error) {
	x := egress{tool: c.call.Name, agent: c.agent, scopes: c.scopes, rule: rule, parsedArgs: args}
	out, restored, err := s.release(ctx, c.engine, x, args.Src, restore.Options{IsJSON: true})
	c.call.Restored = append(c.call.Restored, restored...)
	return out, err
}

// releaseToRequested is egress for a call that an LLM has only asked for. A tool that may
// receive no values keeps its tokens, for whoever runs the call to judge.
func (s *Session) releaseToRequested(ctx context.Context, e *engine, args string, isJSON bool, to Recipient) ([]byte, error) {
	call := s.options.ForTool
	x := egress{tool: call.Name(), scopes: to.Scopes, rule: e.rules.EgressFor(call.Name()), requestedAs: call}
	if call.Tool == "" || x.rule.Mode != rules.EgressRestore {
		return []byte(args), nil
	}
	out, _, err := s.release(ctx, e, x, args, restore.Options{IsJSON: isJSON})
	if out == nil && err == nil {
		return []byte(args), nil
	}
	return out, err
}

// release restores every token in a call's arguments, or none. It returns nil if there are none.
func (s *Session) release(
	ctx context.Context, e *engine, x egress, doc string, options restore.Options,
) (out []byte, restored []rules.Restored, err error) {
	tally := s.beginTally("egress", x.tool)
	defer func() { tally.end(ctx, err) }()
	var categories []string
	count := 0
	for _, match := range token.All(doc) {
		count++
		if len(categories) < maxNamedCategories && !slices.Contains(categories, match.Category) {
			categories = append(categories, match.Category)
		}
	}
	if category, isDamaged := token.Damaged(doc); isDamaged {
		return nil, nil, s.deny(x, count, x.damaged(category))
	}
	if count == 0 {
		return nil, nil, nil
	}
	if denial := x.checkCategories(categories); denial != nil {
		return nil, nil, s.deny(x, count, denial)
	}

	txn, err := s.lock(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	defer txn.End()
	var denials []*EgressError
	var unquoted []rules.Restored
	places := x.sqlPlaces(doc)
	restorer := restore.New(options)
	out = restorer.Feed(doc, true, func(tok token.Token) restore.Answer {
		value, denial := x.lookup(txn, tok)
		if denial == nil && places != nil {
			unquoted = append(unquoted, rules.Restored{Value: value})
			value, denial = quoteForSQL(value, places[tok])
		}
		if denial != nil {
			denials = append(denials, denial)
		} else {
			tally.count(value.Policy)
		}
		return restore.Answer{Value: value}
	})
	if err := txn.Err(); err != nil {
		return nil, nil, err
	}
	if denials != nil {
		return nil, nil, s.deny(x, count, denials...)
	}
	restored = restorer.Restored()
	if x.requestedAs != nil { // the call comes back as history, in another request
		txn.Remember(rules.CallFingerprint(x.requestedAs.ID), restored)
	}
	err = txn.Commit(ctx, func() error { return s.record(txn.Now(), x.allowLines(restored, count)...) })
	if err != nil {
		return nil, nil, err
	}
	return out, append(restored, unquoted...), nil
}

// sqlPlaces returns the places of the tokens in the arguments, or nil if no token stands in SQL.
func (x egress) sqlPlaces(args string) map[token.Token]restore.Place {
	if x.parsedArgs != nil {
		return restore.SQLPlaces(x.parsedArgs)
	}
	parsed, err := jsontape.Parse(args)
	if err != nil { // a requested call's input may be plain text
		return nil
	}
	return restore.SQLPlaces(&parsed)
}

// quoteForSQL spells a value for its token's places in a statement, or denies the call.
func quoteForSQL(value rules.Value, place restore.Place) (rules.Value, *EgressError) {
	text, ok := place.Quote(value.Text, value.Kind == rules.KindNumber)
	if !ok {
		return rules.Value{}, &EgressError{code: "unquotable_value", Reason: "the value of a token for " + value.Policy.Category +
			" cannot be quoted safely where it stands in the SQL. Put the token in single quotes, with no backslash " +
			"before it and outside any comment; or pass it as a parameter, or find the row by its key"}
	}
	value.Text = text
	return value, nil
}

// deny writes the audit lines for a call with count tokens, and returns the first denial.
func (s *Session) deny(x egress, count int, denials ...*EgressError) error {
	first := denials[0]
	first.Tool = x.tool
	first.Tokens = count
	return errors.Join(first, s.record(time.Now(), x.denyLines(count, denials)...))
}

// table is where the config says what the tool may receive.
func (x egress) table() string { return "[redaction.tool_egress." + strconv.Quote(x.tool) + "]" }

func (x egress) damaged(category string) *EgressError {
	reason := fmt.Sprintf("its arguments hold a damaged %s; copy tokens exactly and whole",
		strings.TrimSpace(category+" token"))
	if x.rule.Mode != rules.EgressRestore {
		reason += ". To receive values at all, the tool needs " + x.table() + " restore_args = true"
	}
	return &EgressError{code: "damaged_token", Reason: reason}
}

// checkCategories returns nil if the tool may receive values of these categories.
func (x egress) checkCategories(categories []string) *EgressError {
	if x.rule.Mode != rules.EgressRestore {
		return &EgressError{code: "tool_not_allowed", Reason: fmt.Sprintf(
			"its arguments hold a token for %s, and this tool may not receive hidden values. "+
				"The operator can allow it with %s restore_args = true", strings.Join(categories, ", "), x.table())}
	}
	for _, category := range categories {
		if x.rule.Categories != nil && !slices.Contains(x.rule.Categories, category) {
			needed := append(slices.Clone(x.rule.Categories), category)
			return &EgressError{code: "category_not_allowed", Reason: fmt.Sprintf(
				`this tool may not receive %s values. The operator can allow it with %s categories = ["%s"]`,
				category, x.table(), strings.Join(needed, `", "`))}
		}
	}
	return nil
}

// lookup returns a token's value if the agent may pass it on.
func (x egress) lookup(txn *ledger.Txn, tok token.Token) (rules.Value, *EgressError) {
	value, expired := txn.Lookup(tok)
	subject := "a token for " + tok.Category
	switch {
	case !expired.IsZero():
		reason := subject + " has expired (redaction.vault_ttl_hours); read the value again"
		return rules.Value{}, &EgressError{code: "expired_token", Reason: reason}
	case value.Policy == nil:
		reason := subject + " is not one of this session's; copy tokens exactly and whole"
		return rules.Value{}, &EgressError{code: "unknown_token", Reason: reason}
	case !value.Policy.Scope.Admits(true, x.scopes):
		line := x.tokenLine(audit.EventRestoreDenied, tok)
		line.RequiredScope = value.Policy.Scope.String()
		reason := subject + " needs the scopes of its rule's restore_scope, which the agent lacks. " +
			"The operator can grant them with --scope " + strings.Join(value.Policy.Scope.List(), " --scope ")
		return rules.Value{}, &EgressError{code: "scope_unmet", Reason: reason, unmetScope: &line}
	}
	return value, nil
}

func (x egress) tokenLine(event string, tok token.Token) audit.Line {
	caller := callerName("agent", x.agent, x.scopes)
	return audit.Line{Event: event, Agent: x.agent, Caller: caller, Target: "tool:" + x.tool, Token: tok.String()}
}

// allowLines are the audit lines for a call in which count tokens were restored.
func (x egress) allowLines(restored []rules.Restored, count int) []audit.Line {
	lines := []audit.Line{{Event: audit.EventEgressAllow, Agent: x.agent, Tool: x.tool, TokensRestored: count}}
	for _, value := range restored {
		lines[0].Tokens = append(lines[0].Tokens, value.Token().String())
		if x.rule.AuditReveal {
			lines = append(lines, x.tokenLine(audit.EventRestoreOK, value.Token()))
		}
	}
	return lines
}

// denyLines are the audit lines for a denied call with count tokens.
func (x egress) denyLines(count int, denials []*EgressError) []audit.Line {
	var lines []audit.Line
	for _, denial := range denials {
		if denial.unmetScope != nil {
			lines = append(lines, *denial.unmetScope)
		}
	}
	return append(lines, audit.Line{
		Event: audit.EventEgressDeny, Agent: x.agent, Tool: x.tool, Reason: denials[0].code, TokensSeen: &count,
	})
}
