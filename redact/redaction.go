package redact

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// llmRequest is the source of a whole request to an LLM, which no config can switch off.
const llmRequest Source = "model request"

// maxRounds bounds the passes over one input. Masking part of a word can leave
// a rest that a rule matches, so the output is then read again.
const maxRounds = 4

// A redaction is one input on its way through find, the ledger and the audit
// log. Every method that masks or reports on a text runs one.
type redaction struct {
	session *Session
	engine  *engine
	source  Source
	input   find.Input
	// agent is who made the call that the input is the result of.
	agent string

	// isPreview makes no tokens, stores nothing, and lets a block rule pass.
	isPreview bool
	// neverBlocks masks what a block rule finds, where there is nobody to refuse.
	neverBlocks bool
	// onlyEdits has run set edits, which mask the input, and return no output.
	onlyEdits bool
	edits     []find.Edit
	// onRound, if not nil, is told of each pass's input and edits.
	onRound func(input string, edits []find.Edit)
	// observe, if not nil, is told of each replacement.
	observe func(found *find.Finding, replacement string)
	tally   *tally
}

func (s *Session) newRedaction(e *engine, text string, isJSON bool) *redaction {
	r := &redaction{session: s, engine: e, source: s.source}
	r.input = find.Input{Text: text, IsJSON: isJSON, Owner: s.Owner(), OneWay: s.options.Label != nil}
	if isJSON {
		r.input.Layout, r.input.IsRequest = shape.Open(s.options.Shape)
	}
	if r.input.IsRequest {
		r.source = llmRequest
	}
	if r.source == logRecords {
		r.input.UsesFieldRules = true
		r.neverBlocks = true
	}
	if s.options.Table != "" {
		r.input.Call = &rules.Call{Table: s.options.Table}
	}
	for _, detector := range s.options.Detectors {
		r.input.Detectors = append(r.input.Detectors, hostDetector{detector})
	}
	return r
}

// answers makes the input a call's result.
func (r *redaction) answers(call *rules.Call, agent string, failed bool) {
	r.source = ToolResults
	r.neverBlocks = false
	r.agent = agent
	r.input.Call = call
	r.input.Failed = failed
}

// run returns the masked input.
func (r *redaction) run(ctx context.Context) ([]byte, error) {
	if !r.isPreview {
		r.tally = r.session.beginTally("redact", r.toolName())
	}
	out, err := r.rounds(ctx)
	r.tally.end(ctx, err)
	return out, err
}

func (r *redaction) rounds(ctx context.Context) ([]byte, error) {
	if auditNames[r.source] == "" {
		return nil, fmt.Errorf("unknown source %q", r.source)
	}
	if r.engine.rules.Passes(string(r.source)) {
		return []byte(r.input.Text), nil
	}
	in := r.input
	in.Filter = r.engine.rules.Filters[string(r.source)]
	in.UsesFieldRules = in.UsesFieldRules || r.source == ToolResults || in.Call != nil && in.Call.Table != ""
	for round := 1; ; round++ {
		pass, outcome, err := r.round(ctx, in)
		if err != nil {
			return nil, r.recordRefusal(err)
		}
		if r.onRound != nil {
			r.onRound(in.Text, outcome.Edits)
		}
		isLast := !outcome.SplitsWord || round == maxRounds
		if r.onlyEdits {
			r.edits = find.Combine(r.edits, outcome.Edits)
			if isLast {
				return nil, nil
			}
		}
		next := pass.Remainder() // the pass can now be collected, before the output is made
		out := find.Apply(in.Text, outcome.Edits)
		if isLast {
			return out, nil
		}
		in = next
		in.Text = borrow(out)
	}
}

// preview returns the ranges that run would replace, in order.
func (r *redaction) preview(ctx context.Context) ([]find.Edit, error) {
	r.isPreview = true
	r.onlyEdits = true
	_, err := r.run(ctx)
	return r.edits, err
}

// round makes one pass. The rules run before the session is locked, so that a
// slow detector holds up no other call.
func (r *redaction) round(ctx context.Context, in find.Input) (*find.Pass, find.Outcome, error) {
	txn, err := r.session.values.Begin(ctx, r.engine.rules)
	if err != nil {
		return nil, find.Outcome{}, err
	}
	defer txn.End()
	pass, err := r.engine.finder.Find(ctx, in, txn)
	if err != nil {
		return nil, find.Outcome{}, err
	}
	outcome, err := r.mask(ctx, txn, pass)
	return pass, outcome, err
}

// placeholder stands for every value in a preview.
var placeholder = token.Token{Category: "PREVIEW"}.String()

// mask gives a pass's findings their tokens, and commits the new ones.
func (r *redaction) mask(ctx context.Context, txn *ledger.Txn, pass *find.Pass) (find.Outcome, error) {
	if err := txn.Lock(ctx); err != nil {
		return find.Outcome{}, err
	}
	err := pass.MarkKnown()
	if txn.Err() != nil {
		return find.Outcome{}, txn.Err()
	}
	if err != nil {
		return find.Outcome{}, err
	}
	if r.isPreview {
		return pass.Edits(func(*find.Finding) string { return placeholder }), nil
	}
	var newTokens []newToken
	outcome := pass.Edits(func(found *find.Finding) string {
		replacement := r.replacement(txn, found, &newTokens)
		r.tally.count(found.Winner)
		if r.observe != nil {
			r.observe(found, replacement)
		}
		return replacement
	})
	if by := outcome.Blocker; by != nil && !r.neverBlocks {
		return find.Outcome{}, safeerr.Newf(ErrBlocked,
			"%v: rule %s found %s, and its action is block", ErrBlocked, by.Rule, by.Category)
	}
	return outcome, txn.Commit(ctx, func() error {
		line := audit.Line{Event: audit.EventRedact, SourceCategory: auditNames[r.source], Agent: r.agent}
		line.SourceDetail = r.toolName()
		return r.session.recordTokens(txn.Now(), line, newTokens)
	})
}

// replacement returns what stands for a value, and notes a token that is new.
func (r *redaction) replacement(txn *ledger.Txn, found *find.Finding, newTokens *[]newToken) string {
	if label := r.session.options.Label; label != nil {
		return label(found.Policy.Category)
	}
	if found.Policy.Action != rules.ActionToken {
		return r.engine.rules.OneWay(found.Policy, found.Key.Text)
	}
	tok, isNew := txn.TokenFor(found.Key, found.Policy, found.Propagation())
	if isNew && r.session.isAudited() {
		line := newToken{token: tok, by: found.Winner}
		if found.Policy.IsField {
			line.path = found.Pointer()
		}
		*newTokens = append(*newTokens, line)
	}
	if hint := found.Hint(); hint != nil {
		return tok.Spell(r.engine.rules.TokenStyle) + hint.For(found.Key.Text)
	}
	return tok.Spell(r.engine.rules.TokenStyle)
}

func (r *redaction) toolName() string {
	if r.input.Call == nil {
		return ""
	}
	return r.input.Call.Name
}

// recordRefusal notes in the audit log an input that a rule kept back, and returns err.
func (r *redaction) recordRefusal(err error) error {
	if r.isPreview || !errors.Is(err, ErrBlocked) && !errors.Is(err, ErrWithheld) {
		return err
	}
	return errors.Join(err, r.session.record(time.Now(), audit.Line{
		Event:          audit.EventResultDenied,
		SourceCategory: auditNames[r.source],
		Agent:          r.agent,
		Tool:           r.toolName(),
		Reason:         err.Error(),
	}))
}
