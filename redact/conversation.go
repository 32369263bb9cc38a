package redact

import (
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/history"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/internal/memo"
)

// checkedParts has the records that agree with one engine's rules, so that their parts need no reading.
// Of each it keeps the tokens.
type checkedParts = memo.Memo[checkedPart, token.Token]

type checkedPart struct {
	key    history.Key
	digest uint64
	// options is what a request adds to the rules.
	options string
}

// recentParts has records without their edits, for the requests that may store nothing.
// That is enough to tell when a part has changed.
type recentParts = lru.Cache[recentPart, history.Record]

type recentPart struct {
	log ledger.LogID
	key history.Key
}

const maxRecentParts = 1 << 16

func newPartCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](maxRecentParts) // it fails only for a size below 1
	return cache
}

// A conversation is a request to an LLM that repeats earlier turns, on its way to being masked.
// See package history.
type conversation struct {
	*history.Request
	session *Session
	engine  *engine
	shape   *shape.Request
	options string
	// isStored is set if the vault keeps the records.
	isStored bool
	// aging has the parts whose records must be stored again to last.
	aging map[*history.Part]bool
}

// redactConversation masks a request that has a History.
func (s *Session) redactConversation(ctx context.Context, e *engine, text string, request *shape.Request) ([]byte, error) {
	isStored := s.values.IsStored() && s.options.Label == nil
	if e.rules.Disabled || !isStored && request.History.DropReasoning == nil {
		return s.newRedaction(e, text, true).run(ctx)
	}
	parts, err := history.Split(text, request)
	if err != nil {
		return nil, find.JSONError(err)
	}
	c := &conversation{Request: parts, session: s, engine: e, shape: request, isStored: isStored}
	c.options = fmt.Sprintf("%s%q", e.variant, request.Allow)
	for _, detector := range s.options.Detectors {
		c.options += " " + detector.Revision()
	}
	if err := c.loadRecords(ctx); err != nil {
		return nil, err
	}
	found, err := c.read(ctx)
	// A new result's call is nearly always new too, or else in one of the last turns.
	for reach := 8; errors.Is(err, find.ErrNeedsEarlierTurns); reach *= 8 {
		for _, part := range c.Parts[max(len(c.Parts)-reach, 0):] {
			part.IsSkipped = false
		}
		found, err = c.read(ctx)
	}
	if err != nil {
		return nil, err
	}
	request.History.Confirm = c.storeRecords
	return c.Finish(found), nil
}

func (c *conversation) loadRecords(ctx context.Context) error {
	if !c.isStored {
		for _, part := range c.Parts {
			if record, ok := c.session.manager.recentParts.Get(c.recent(part)); ok {
				part.Sent = &record
				part.IsOutdated = true
			}
		}
		return nil
	}
	txn, err := c.session.lock(ctx, c.engine)
	if err != nil {
		return err
	}
	defer txn.End()
	c.aging = map[*history.Part]bool{}
	for _, part := range c.Parts {
		note, isAging := txn.Note(part.Key)
		if isAging {
			c.aging[part] = true
		}
		if part.Sent = part.Decode(note); part.Sent != nil {
			c.judge(txn, part)
		}
	}
	return txn.Err()
}

// judge decides whether a part that was sent must be read again. Reading it renews its tokens.
func (c *conversation) judge(txn *ledger.Txn, part *history.Part) {
	tokens, isChecked := c.engine.checkedParts.Get(c.checked(part, part.Sent))
	if !isChecked {
		tokens = part.Sent.Tokens()
	}
	part.IsSkipped = isChecked && !part.Sent.HasOneWay
	for _, tok := range tokens {
		isLive, isAging := txn.Standing(tok)
		part.IsOutdated = part.IsOutdated || !isLive
		part.IsSkipped = part.IsSkipped && isLive && !isAging
	}
}

func (c *conversation) checked(part *history.Part, record *history.Record) checkedPart {
	return checkedPart{key: part.Key, digest: record.Digest, options: c.options}
}

func (c *conversation) recent(part *history.Part) recentPart {
	return recentPart{log: c.session.values.ID(), key: part.Key}
}

// read masks the parts that are not skipped, and all that is around the parts.
func (c *conversation) read(ctx context.Context) ([]history.Finding, error) {
	request := *c.shape
	request.Layout = c.Layout
	text, lacksParts := c.ToRead()
	r := c.session.With(CallOptions{Shape: shape.OfRequest(&request)}).newRedaction(c.engine, text, true)
	r.input.LacksTurns = lacksParts
	var found []history.Finding
	r.onRound = func(input string, edits []find.Edit) {
		if found == nil {
			found = findingsOf(edits)
		} else {
			found = history.Compose(found, input, findingsOf(edits))
		}
	}
	_, err := r.run(ctx)
	return found, err
}

func findingsOf(edits []find.Edit) []history.Finding {
	found := make([]history.Finding, 0, len(edits))
	done := int32(0)
	for _, e := range edits {
		if e.Start < done { // as find.Apply skips it
			continue
		}
		done = e.End
		found = append(found, history.Finding{
			Edit:     history.Edit{Start: e.Start, End: e.End, Text: e.Text},
			IsKnown:  e.By != nil && e.Basis.IsKnown(),
			IsOneWay: e.By != nil && !token.MayHoldExact(e.Text),
		})
	}
	return found
}

// storeRecords notes how each part went up. Until then, nothing shows that the provider has it.
func (c *conversation) storeRecords(ctx context.Context) error {
	var changed []*history.Part
	for _, part := range c.Parts {
		if !part.Now.SameAs(part.Sent) || c.aging[part] {
			changed = append(changed, part)
		}
		if c.isStored && !part.IsSkipped {
			c.engine.checkedParts.Add(c.checked(part, &part.Now), part.Now.Tokens())
		}
	}
	if !c.isStored || changed == nil {
		for _, part := range changed {
			part.Now.Edits = nil
			c.session.manager.recentParts.Add(c.recent(part), part.Now)
		}
		return nil
	}
	txn, err := c.session.lock(ctx, c.engine)
	if err != nil {
		return err
	}
	defer txn.End()
	for _, part := range changed {
		txn.SetNote(part.Key, part.Now.Encode())
	}
	return txn.Commit(ctx, func() error { return nil })
}
