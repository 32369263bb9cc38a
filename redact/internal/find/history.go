package find

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/memo"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A history remembers what was found in messages, by the messages' hashes. Every request to an LLM
// repeats the whole conversation, and without a session all of it is read again.
type history struct {
	hits     memo.Memo[messageHash, scan.Hit]
	entities memo.Memo[messageHash, Entity]
}

const (
	// A message is remembered if hashing it is much quicker than reading it.
	shortestScanned    = 256
	shortestRecognised = 24
)

func newHistory() *history { return &history{} }

type messageHash = [sha256.Size]byte

// hashMessage includes the owner, so that a quick answer says nothing of what others have sent.
func (p *Pass) hashMessage(setting, text string) (sum messageHash) {
	hash := sha256.New()
	for _, part := range []string{p.finder.variant, p.Owner, setting, text} {
		hash.Write(binary.AppendUvarint(sum[:0], uint64(len(part))))
		hash.Write(unsafe.Slice(unsafe.StringData(part), len(part))) // only read
	}
	hash.Sum(sum[:0])
	return sum
}

// hits runs the text rules, unless the text is a message that they have seen.
func (p *Pass) hits(text string, key *keyInfo) ([]scan.Hit, error) {
	if !p.IsRequest || key != nil || len(text) < shortestScanned {
		return field.Scan(p.search, text, key.cues())
	}
	message := p.hashMessage("", text)
	if hits, ok := p.finder.history.hits.Get(message); ok {
		return hits, nil
	}
	hits, err := field.Scan(p.search, text, nil)
	if err == nil {
		p.finder.history.hits.Add(message, hits)
	}
	return hits, err
}

// entities runs a detector. The built-in one is spared the messages that it has seen; a host's may change its answers.
func (p *Pass) entities(ctx context.Context, detector Detector, samples []Sample) ([][]Entity, error) {
	builtIn, isBuiltIn := detector.(recogniser)
	if !p.IsRequest || !isBuiltIn {
		return detector.Detect(ctx, samples)
	}
	setting := fmt.Sprintln(builtIn)
	results := make([][]Entity, len(samples))
	for i, sample := range samples {
		var message messageHash
		isLong := len(sample.Text) >= shortestRecognised
		if isLong {
			message = p.hashMessage(setting+sample.Key, sample.Text)
			if known, ok := p.finder.history.entities.Get(message); ok {
				results[i] = known
				continue
			}
		}
		found, err := builtIn.Detect(ctx, samples[i:i+1])
		if err != nil {
			return nil, err
		}
		results[i] = found[0]
		if isLong {
			p.finder.history.entities.Add(message, found[0])
		}
	}
	return results, nil
}
