// Package secret resolves secret://env/NAME and secret://file/PATH.
package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Resolve returns what a reference points to, without surrounding white space.
// A file's path is absolute, with or without a second slash. No error quotes a
// text that is not a reference, since that may be the secret itself.
func Resolve(reference string) (string, error) {
	var value string
	if name, ok := strings.CutPrefix(reference, "secret://env/"); ok {
		value = os.Getenv(name)
	} else if path, ok := strings.CutPrefix(reference, "secret://file/"); ok {
		if !filepath.IsAbs(path) {
			path = "/" + path
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("%s: %w", reference, err)
		}
		value = strings.TrimPrefix(string(data), "\ufeff")
	} else {
		return "", errors.New("must be secret://env/NAME or secret://file/PATH")
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", fmt.Errorf("%s is empty or not set", reference)
	}
	return value, nil
}

var envReference = regexp.MustCompile(`secret://env/(\w+)`)

// EnvNames returns the variables that a text refers to.
func EnvNames(text string) (names []string) {
	for _, match := range envReference.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
