package sources

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/home"
)

const urlPurpose = "url_enc"

// EncryptURL seals a connection string as a url_enc, making the master key if need be.
func EncryptURL(s *home.Snapshot, url string) (string, error) { return s.Seal(urlPurpose, []byte(url)) }

func decryptURL(s *home.Snapshot, text string) (string, error) {
	url, err := s.Unseal(urlPurpose, text)
	switch {
	case errors.Is(err, home.ErrNotSealed):
		return "", errors.New("url_enc is not what 'redactkit db encrypt' prints")
	case errors.Is(err, home.ErrUnsealable):
		return "", fmt.Errorf("url_enc %w; run 'redactkit db encrypt' again", err)
	}
	return string(url), err
}

// ResealURLs returns a config's text with each url_enc sealed under the current master key.
func ResealURLs(s *home.Snapshot, text []byte) ([]byte, error) {
	all, err := Databases(s)
	for name, d := range all {
		if d.URLEnc == "" {
			continue
		}
		old := strings.TrimSpace(d.URLEnc)
		sealed, err := s.Reseal(urlPurpose, old)
		if err != nil {
			return nil, fmt.Errorf("the url_enc of db_sources.%s %w", name, err)
		}
		text = bytes.ReplaceAll(text, []byte(old), []byte(sealed))
	}
	return text, err
}
