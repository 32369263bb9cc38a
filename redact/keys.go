package redact

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"slices"
	"time"
)

const (
	keyBytes = 32
	// sealVersion is the first byte of everything a vault stores. Then come the
	// master key's id, a random nonce, and AES-256-GCM ciphertext.
	sealVersion = 1
	keyIDBytes  = 4
)

// logKeys are one log's keys. Deriving them for the log binds its tokens and
// its ciphertext to the owner and session.
type logKeys struct {
	header []byte
	aead   cipher.AEAD
	mac    hash.Hash
	buffer []byte

	previous []*logKeys
}

func derive(master []byte, purpose string, id LogID) []byte {
	info := appendString(appendString([]byte("redactkit/1/"+purpose+"/"), id.Owner), id.Session)
	key, _ := hkdf.Key(sha256.New, master, nil, string(info), keyBytes) // fails only for a length beyond 8 KB
	return key
}

func newLogKeys(master []byte, id LogID) *logKeys {
	block, _ := aes.NewCipher(derive(master, "seal", id)) // neither fails for a 32-byte key
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return &logKeys{
		header: append([]byte{sealVersion}, derive(master, "id", LogID{})[:keyIDBytes]...),
		aead:   aead,
		mac:    hmac.New(sha256.New, derive(master, "token", id)),
	}
}

// hash is a token's. The attempt is 0 unless an earlier one collided.
func (k *logKeys) hash(id identity, attempt int) uint64 {
	k.buffer = append(binary.AppendUvarint(k.buffer[:0], uint64(attempt)), byte(id.kind), bitIf(id.scope.owner, 1))
	k.buffer = append(appendString(k.buffer, id.scope.names), id.value...)
	k.mac.Reset()
	k.mac.Write(k.buffer)
	clear(k.buffer)
	if cap(k.buffer) > 1<<16 {
		k.buffer = nil
	}
	k.buffer = k.mac.Sum(k.buffer[:0])
	return binary.BigEndian.Uint64(k.buffer)
}

// The parts of a batch.
const (
	partValues = 'v'
	partTokens = 't'
)

// boundTo keeps a vault from swapping the parts or extending their life.
func (k *logKeys) boundTo(part byte, expires time.Time) []byte {
	return binary.AppendVarint(append(slices.Clone(k.header), part), unix(expires))
}

func (k *logKeys) seal(part byte, expires time.Time, plain []byte) []byte {
	defer clear(plain)
	return k.aead.Seal(slices.Clone(k.header), nil, plain, k.boundTo(part, expires))
}

func (k *logKeys) open(part byte, expires time.Time, sealed []byte) ([]byte, error) {
	for _, old := range k.previous {
		if bytes.HasPrefix(sealed, old.header) {
			k = old
		}
	}
	switch {
	case len(sealed) < len(k.header):
		return nil, errDamaged
	case sealed[0] != sealVersion:
		return nil, fmt.Errorf("the vault holds a batch of format %d, and this release reads format %d", sealed[0], sealVersion)
	case !bytes.HasPrefix(sealed, k.header):
		return nil, errOtherKey
	}
	plain, err := k.aead.Open(nil, nil, sealed[len(k.header):], k.boundTo(part, expires))
	if err != nil {
		return nil, errDamaged
	}
	return plain, nil
}

var errOtherKey = errors.New("this session was stored under another master key; put that key back, or forget the session")

var errDamaged = errors.New("a batch in the vault is damaged or belongs to another session; forget the session to go on")

// unix returns 0 for the zero time, which means never.
func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}
