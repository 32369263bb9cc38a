package ledger

import (
	"encoding/binary"

	"github.com/redactkit/redactkit/internal/token"
)

// A note is a few bytes that a session keeps under a key, sealed and expiring as its values are.
//
// It is stored as a replay whose hashes are the note's words, so a batch that has notes is
// still of format 1, and a gateway of an earlier release can share the session. The fingerprint
// is the key's first half. The words are its second half, the note's length, and the note.
// Of several notes under one key, the latest comes first.

// A NoteKey is a hash.
type NoteKey = [16]byte

const wordBytes = 8

// SetNote stores a note, in place of any with that key.
func (t *Txn) SetNote(key NoteKey, note []byte) {
	data := binary.BigEndian.AppendUint64(key[wordBytes:], uint64(len(note)))
	data = append(data, note...)
	r := replay{fingerprint: binary.BigEndian.Uint64(key[:])}
	for ; len(data) > 0; data = data[min(wordBytes, len(data)):] {
		var word [wordBytes]byte
		copy(word[:], data)
		r.values = append(r.values, replayed{hash: binary.BigEndian.Uint64(word[:])})
	}
	t.own.replays = append(t.own.replays, r)
}

// Note returns the note with a key, or nil. If it is aging, it must be set again to last.
func (t *Txn) Note(key NoteKey) (note []byte, isAging bool) {
	fingerprint := binary.BigEndian.Uint64(key[:])
	t.fetchReplay(t.own.ledger, fingerprint)
	r := t.own.ledger.replays[fingerprint]
	if len(r.values) < 2 || r.values[0].hash != binary.BigEndian.Uint64(key[wordBytes:]) {
		return nil, false
	}
	size := r.values[1].hash
	words := r.values[2:]
	if size > uint64(len(words))*wordBytes {
		return nil, false
	}
	note = make([]byte, 0, size+wordBytes)
	for _, word := range words[:(size+wordBytes-1)/wordBytes] {
		note = binary.BigEndian.AppendUint64(note, word.hash)
	}
	return note[:size], t.needsRenewal(&entry{expires: r.expires})
}

// Standing reports whether a token restores, and whether it must be masked again to last.
func (t *Txn) Standing(tok token.Token) (isLive, isAging bool) {
	for _, l := range t.locked {
		t.fetchHash(l, tok.Hash)
		if e := l.withToken(tok); e != nil && e.isLive(t.now.Unix()) {
			return true, t.needsRenewal(e)
		}
	}
	return false, false
}
