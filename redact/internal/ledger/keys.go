package ledger

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"
	"time"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// KeyBytes is the length of a master key.
const KeyBytes = 32

const (
	// sealVersion is the first byte of everything that a vault stores. Then come
	// the master key's id, a random nonce, and AES-256-GCM ciphertext.
	sealVersion = 1
	keyIDBytes  = 4
	// maxKeptBuffer is the largest hashing buffer that is kept for the next value.
	maxKeptBuffer = 1 << 16
)

// The parts of a batch, which are sealed apart.
const (
	partValues = 'v'
	partTokens = 't'
	// partIndex is for the header and the pages of a segment.
	partIndex = 'i'
)

var (
	errOtherKey = safeerr.Newf(fault.ErrWrongKey,
		"this session was stored under another master key; put that key back, or forget the session")
	errDamaged = safeerr.New(
		"a batch in the vault is damaged or belongs to another session; forget the session to go on")
)

// logKeys are one log's keys. Deriving them for the log binds its tokens and
// its ciphertext to the owner and session.
type logKeys struct {
	header []byte // sealVersion and the master key's id
	aead   cipher.AEAD
	mac    hash.Hash
	buffer []byte

	// previous open what earlier master keys sealed.
	previous []*logKeys
}

// newLogKeys derives a log's keys. The first master key is the current one.
func newLogKeys(masters [][]byte, id LogID) *logKeys {
	master := masters[0]
	block, _ := aes.NewCipher(derive(master, "seal", id)) // neither fails for a 32-byte key
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	keys := &logKeys{
		header: append([]byte{sealVersion}, derive(master, "id", LogID{})[:keyIDBytes]...),
		aead:   aead,
		mac:    hmac.New(sha256.New, derive(master, "token", id)),
	}
	for _, earlier := range masters[1:] {
		keys.previous = append(keys.previous, newLogKeys([][]byte{earlier}, id))
	}
	return keys
}

func derive(master []byte, purpose string, id LogID) []byte {
	info := []byte("redactkit/1/" + purpose + "/")
	info = appendString(info, id.Owner)
	info = appendString(info, id.Session)
	key, _ := hkdf.Key(sha256.New, master, nil, string(info), KeyBytes) // fails only for a length beyond 8 KB
	return key
}

// hash returns the hash in a value's token. The attempt is 0 unless an earlier one collided, or values were erased.
func (k *logKeys) hash(key rules.ValueKey, attempt uint64) uint64 {
	k.buffer = binary.AppendUvarint(k.buffer[:0], attempt)
	k.buffer = append(k.buffer, byte(key.Kind), bitIf(key.Scope.Owner, 1))
	k.buffer = appendString(k.buffer, key.Scope.Names)
	k.buffer = append(k.buffer, key.Text...)
	k.mac.Reset()
	k.mac.Write(k.buffer)
	clear(k.buffer)
	if cap(k.buffer) > maxKeptBuffer {
		k.buffer = nil
	}
	k.buffer = k.mac.Sum(k.buffer[:0])
	return binary.BigEndian.Uint64(k.buffer)
}

// associatedData keeps a vault from swapping a batch's parts or extending their life.
func (k *logKeys) associatedData(part byte, expires time.Time) []byte {
	return binary.AppendVarint(append(slices.Clone(k.header), part), unix(expires))
}

// seal encrypts one part of a batch, and wipes the plaintext.
func (k *logKeys) seal(part byte, expires time.Time, plain []byte) []byte {
	defer clear(plain)
	return k.aead.Seal(slices.Clone(k.header), nil, plain, k.associatedData(part, expires))
}

// sealBatch returns a batch that has the times of another, and wipes the plaintext.
func (k *logKeys) sealBatch(values, tokens []byte, times Batch) Batch {
	times.Values = k.seal(partValues, times.Expires, values)
	times.Tokens = k.seal(partTokens, times.Expires, tokens)
	return times
}

// open decrypts one part of a batch, with whichever master key sealed it.
func (k *logKeys) open(part byte, expires time.Time, sealed []byte) ([]byte, error) {
	for _, earlier := range k.previous {
		if bytes.HasPrefix(sealed, earlier.header) {
			return earlier.open(part, expires, sealed)
		}
	}
	switch {
	case len(sealed) < len(k.header):
		return nil, errDamaged
	case sealed[0] != sealVersion:
		return nil, safeerr.Newf(nil, "the vault holds a batch of format %d, and this release reads format %d",
			sealed[0], sealVersion)
	case !bytes.HasPrefix(sealed, k.header):
		return nil, errOtherKey
	}
	plain, err := k.aead.Open(nil, nil, sealed[len(k.header):], k.associatedData(part, expires))
	if err != nil {
		return nil, errDamaged
	}
	return plain, nil
}

// openValues decrypts the values of a batch that has not expired. The function intern shares equal policies.
func (k *logKeys) openValues(batch Batch, intern func(rules.Policy) *rules.Policy) (*batchView, error) {
	plain, err := k.open(partValues, batch.Expires, batch.Values)
	if err != nil {
		return nil, err
	}
	return viewBatch(plain, unix(batch.Expires), intern)
}

// unix returns 0 for the zero time, which means never.
func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}
