package home

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
)

// A sealed text is this prefix, then in base64 a nonce and AES-256-GCM ciphertext.
const sealedPrefix = "v1:"

// Why [Snapshot.Unseal] may fail. Each text follows the name of what was to be opened.
var (
	ErrNotSealed  = errors.New("is not in the form of a sealed text")
	ErrUnsealable = errors.New("is damaged, or was made under another master key")
)

func cipherFor(master []byte, purpose string) cipher.AEAD {
	// None of these calls fails for a 32-byte key.
	key, _ := hkdf.Key(sha256.New, master, nil, "redactkit/1/"+purpose, keyBytes)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// Seal encrypts a credential under the master key, which it makes if need be. It opens only for the same purpose.
func (s *Snapshot) Seal(purpose string, plain []byte) (string, error) {
	keys, err := s.EnsureMasterKeys()
	if err != nil {
		return "", err
	}
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(cipherFor(keys[0], purpose).Seal(nil, nil, plain, nil)), nil
}

// Unseal decrypts what [Snapshot.Seal] returned, with any of the master keys.
func (s *Snapshot) Unseal(purpose, text string) ([]byte, error) {
	plain, _, err := s.unseal(purpose, text)
	return plain, err
}

// Reseal returns a sealed text under the current master key.
func (s *Snapshot) Reseal(purpose, text string) (string, error) {
	plain, isCurrent, err := s.unseal(purpose, text)
	if err != nil || isCurrent {
		return text, err
	}
	return s.Seal(purpose, plain)
}

func (s *Snapshot) unseal(purpose, text string) (plain []byte, isCurrent bool, err error) {
	encoded, hasPrefix := strings.CutPrefix(strings.TrimSpace(text), sealedPrefix)
	sealed, err := base64.RawURLEncoding.DecodeString(encoded)
	if !hasPrefix || err != nil {
		return nil, false, ErrNotSealed
	}
	keys, err := s.MasterKeys()
	if err != nil {
		return nil, false, err
	}
	for i, key := range keys {
		if plain, err := cipherFor(key, purpose).Open(nil, nil, sealed, nil); err == nil {
			return plain, i == 0, nil
		}
	}
	return nil, false, ErrUnsealable
}
