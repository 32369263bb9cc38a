package delegation

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
)

const identityKeyBytes = 32

// IdentityToken returns what proves an agent's id: 64 hex digits of HMAC-SHA256
// under a key of 32 random bytes. It holds until the key is replaced.
func IdentityToken(key []byte, id string) (string, error) {
	if len(key) != identityKeyBytes {
		return "", fmt.Errorf("the identity key has %d bytes, and must have %d", len(key), identityKeyBytes)
	}
	id = strings.TrimSpace(id)
	if !names.IsUsableAgent(id) {
		return "", errors.New(names.UsableAgentRule)
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id))
	return hex.EncodeToString(mac.Sum(nil)), nil
}

// VerifyIdentity returns nil only if the token is the [IdentityToken] of the id.
// A damaged key verifies nothing.
func VerifyIdentity(key []byte, id, token string) error {
	want, err := IdentityToken(key, id)
	if err != nil {
		return err
	}
	token = strings.ToLower(strings.TrimSpace(token))
	switch {
	case token == "":
		return errors.New("no identity token was given")
	case !hmac.Equal([]byte(token), []byte(want)):
		return errors.New("the identity token is not this agent's")
	}
	return nil
}
