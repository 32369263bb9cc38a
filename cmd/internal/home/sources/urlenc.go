package sources

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/home"
)

// A url_enc is this prefix, then in base64 a nonce and AES-256-GCM ciphertext.
const urlEncPrefix = "v1:"

func urlCipher(master []byte) cipher.AEAD {
	// None of these calls fails for a 32-byte key.
	key, _ := hkdf.Key(sha256.New, master, nil, "redactkit/1/url_enc", 32)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// EncryptURL seals a connection string as a url_enc, making the master key if need be.
func EncryptURL(s *home.Snapshot, url string) (string, error) {
	keys, err := s.EnsureMasterKeys()
	if err != nil {
		return "", err
	}
	sealed := urlCipher(keys[0]).Seal(nil, nil, []byte(url), nil)
	return urlEncPrefix + base64.RawURLEncoding.EncodeToString(sealed), nil
}

func decryptURL(s *home.Snapshot, text string) (string, error) {
	encoded, hasPrefix := strings.CutPrefix(strings.TrimSpace(text), urlEncPrefix)
	sealed, err := base64.RawURLEncoding.DecodeString(encoded)
	if !hasPrefix || err != nil {
		return "", errors.New("url_enc is not what 'redactkit db encrypt' prints")
	}
	keys, err := s.MasterKeys()
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		if url, err := urlCipher(key).Open(nil, nil, sealed, nil); err == nil {
			return string(url), nil
		}
	}
	return "", errors.New("url_enc is damaged, or was made under another master key; run 'redactkit db encrypt' again")
}
