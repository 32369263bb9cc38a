package redact

import (
	"crypto/sha256"
	"io"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A history remembers where the rules hit in messages, by their hashes. Every
// request to a model repeats the whole conversation, and only its end is new.
type history = lru.Cache[[sha256.Size]byte, []scan.Hit]

const (
	historyMessages = 8192
	shortestMessage = 256
	mostHitsKept    = 128
)

func newHistory() *history {
	h, _ := lru.New[[sha256.Size]byte, []scan.Hit](historyMessages) // it fails only for a size below 1
	return h
}

// hits runs the text rules.
func (p *pass) hits(text string, key *keyInfo) ([]scan.Hit, error) {
	if p.request == nil || key != nil || len(text) < shortestMessage {
		return p.search.Text(text, key.cues())
	}
	// With the owner in it, a quick answer says nothing of what others have sent.
	hash := sha256.New()
	hash.Write(appendString(nil, p.request.owner))
	_, _ = io.WriteString(hash, text)
	sum := [sha256.Size]byte(hash.Sum(nil))
	if hits, ok := p.engine.history.Get(sum); ok {
		return hits, nil
	}
	hits, err := p.search.Text(text, nil)
	if err == nil && len(hits) <= mostHitsKept {
		p.engine.history.Add(sum, slices.Clone(hits))
	}
	return hits, err
}
