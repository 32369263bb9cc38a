// Package find turns one input into the edits that mask it.
//
// [Finder.Find] reads the input into layers (layer.go) and lets every rule mark
// what it finds. [Pass.MarkKnown] then marks the values that are masked elsewhere,
// and [Pass.Edits] merges the marks and asks its caller what replaces each value.
// The package stores nothing, and sees a session only through [Known].
package find

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

const maxInputBytes = 256 << 20

// A Finder applies one rule set. It is safe for concurrent use.
type Finder struct {
	rules    *rules.Set
	detector Detector // serves the ner rules
	history  *history
	headers  *headerMemory
	// variant keeps apart the Finders that share a history.
	variant string
}

// New returns a Finder. The detector may be nil if the set has no ner rule.
func New(set *rules.Set, detector Detector) *Finder {
	return &Finder{rules: set, detector: detector, history: newHistory(), headers: newHeaderMemory()}
}

// With returns a Finder for another rule set, which shares f's memory. No two may have one variant.
func (f *Finder) With(set *rules.Set, variant string) *Finder {
	other := *f
	other.rules = set
	other.variant = variant
	return &other
}

// An Input is one thing to mask.
type Input struct {
	Text string
	// IsJSON says that Text must be one JSON value. Otherwise it may hold JSON anywhere.
	IsJSON bool
	// Layout, if not nil, says which parts of the JSON are a protocol's own words.
	Layout *shape.Layout
	// IsRequest says that the JSON is a whole request to an LLM.
	IsRequest bool
	// LacksTurns says that null stands for some of the request's turns.
	LacksTurns bool
	// Owner is whose input it is.
	Owner string

	// Filter says which rules apply, and UsesFieldRules whether field rules do.
	Filter         rules.Filter
	UsesFieldRules bool
	// Detectors run in addition to the rules.
	Detectors []Detector
	// Claims are masked besides what the rules find.
	Claims []Claim
	// OneWay makes every value a label, whatever its rule's action.
	OneWay bool

	// Call is the call that the input is the result of, or nil.
	Call *rules.Call
	// Failed says that the input is a tool's error, which needs no fields.
	Failed bool

	// isRemainder is set for the output of an earlier pass, to which field rules
	// and detectors have nothing to add.
	isRemainder bool
}

// A Pass holds what has been found in one input.
type Pass struct {
	Input
	ctx    context.Context // of [Finder.Find]
	finder *Finder
	rules  *rules.Set
	known  Known
	search *scan.Search
	top    *layer
	// err is the first failure. Once it is set, reading stops.
	err error
	// sheds is set for an input so long that [Pass.shed] may have work, if that is safe.
	sheds bool

	rootKey    keyInfo
	cellKey    keyInfo // the parent of the keys that a tool declared
	cachedKeys int
	foldedKeys map[string]string
	scanCache  map[keyedText][]scan.Hit
	views      textnorm.Cache

	// documents are where field rules start from.
	documents []document
	// sawPayload is set once the result is seen to hold more than a protocol's words.
	sawPayload bool
	// sawHeader is set once field rules have found column names apart from the rows.
	sawHeader bool
	files     fileTexts

	// passages are the texts for the ner rules.
	passages []passage
	request  *request // nil unless IsRequest
}

// Find runs the patterns, cues, field rules and detectors over an input. It asks
// known only for [Known.Whole], so it needs no lock on the session.
func (f *Finder) Find(ctx context.Context, in Input, known Known) (*Pass, error) {
	switch {
	case len(in.Text) > maxInputBytes:
		return nil, safeerr.Newf(fault.ErrTooLarge, "the input is larger than %d MiB", maxInputBytes>>20)
	case !utf8.ValidString(in.Text):
		return nil, safeerr.Newf(fault.ErrInvalidInput,
			"the input is not UTF-8 text, so it cannot be inspected; convert it first")
	}
	p := &Pass{
		Input:      in,
		ctx:        ctx,
		finder:     f,
		rules:      f.rules,
		known:      known,
		search:     f.rules.Scanner.Begin(ctx),
		top:        &layer{node: jsontape.None},
		foldedKeys: map[string]string{},
		scanCache:  map[keyedText][]scan.Hit{},
	}
	defer p.search.End()
	p.search.Views = &p.views
	p.sheds = len(in.Text) > mostPending && p.mayShed()
	err := p.run(ctx)
	if failure, ok := errors.AsType[*scan.RuleError](err); ok {
		return nil, fmt.Errorf("rule %s: %w", f.rules.Policies[failure.Rule].Rule, failure.Err)
	}
	if err != nil {
		return nil, err
	}
	return p, ctx.Err()
}

func (p *Pass) run(ctx context.Context) error {
	if p.IsJSON {
		p.readMessage()
	} else {
		p.sawPayload = p.Text != ""
		p.readText(p.top, p.Text, nil)
	}
	if p.err != nil || p.isRemainder {
		return p.err
	}
	if p.UsesFieldRules && !p.IsRequest { // a request's are applied to each tool result in it
		if err := p.applyFieldRules(); err != nil {
			return err
		}
	}
	if err := p.runCallDetectors(ctx); err != nil {
		return err
	}
	if err := p.runDetectors(ctx); err != nil {
		return err
	}
	p.markClaims()
	return nil
}

// Remainder returns the input for a further pass over this one's output, which the caller puts in its Text.
func (p *Pass) Remainder() Input {
	next := p.Input
	next.isRemainder = true
	return next
}

func (p *Pass) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// JSONError gives an error of package jsontape its kind.
func JSONError(err error) error {
	if errors.Is(err, jsontape.ErrTooDeep) {
		return safeerr.Newf(fault.ErrTooLarge, "%v", err)
	}
	return safeerr.Newf(fault.ErrInvalidInput, "%v", err)
}
