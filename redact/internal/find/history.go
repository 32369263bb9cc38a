package find

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A history remembers where the rules hit in messages, by the messages' hashes.
// Every request to an LLM repeats the whole conversation, and only its end is new.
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

// hits runs the text rules, unless the text is a message that they have seen.
func (p *Pass) hits(text string, key *keyInfo) ([]scan.Hit, error) {
	if !p.IsRequest || key != nil || len(text) < shortestMessage {
		return field.Scan(p.search, text, key.cues())
	}
	sum := messageHash(p.finder.variant+p.Owner, text)
	if hits, ok := p.finder.history.Get(sum); ok {
		return hits, nil
	}
	hits, err := field.Scan(p.search, text, nil)
	if err == nil && len(hits) <= mostHitsKept {
		p.finder.history.Add(sum, slices.Clone(hits))
	}
	return hits, err
}

// messageHash includes the owner, so that a quick answer says nothing of what others have sent.
func messageHash(owner, text string) [sha256.Size]byte {
	hash := sha256.New()
	hash.Write(append(binary.AppendUvarint(nil, uint64(len(owner))), owner...))
	_, _ = io.WriteString(hash, text)
	return [sha256.Size]byte(hash.Sum(nil))
}
