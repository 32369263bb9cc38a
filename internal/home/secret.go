package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/fileutil"
)

const (
	secretScheme     = "secret://"
	secretEnvPrefix  = secretScheme + "env/"
	secretFilePrefix = secretScheme + "file/"
)

// IsSecretReference reports whether a setting points to a secret, and does not hold one.
func IsSecretReference(setting string) bool { return strings.HasPrefix(setting, secretScheme) }

// ResolveSecret returns the value of secret://env/NAME or secret://file/PATH,
// without surrounding white space. PATH is absolute, with or without a second
// slash. No error quotes a text that is not a reference, since that may be the
// secret itself.
func ResolveSecret(reference string) (string, error) { return resolveSecret(reference, os.ReadFile) }

// Secret is [ResolveSecret], and makes a secret's file part of the snapshot: it
// is read once, and when it changes [Runtime.Current] returns a new snapshot.
func (s *Snapshot) Secret(reference string) (string, error) {
	return resolveSecret(reference, s.files.ReadFile)
}

// NotSet ends the error for a reference that has no value.
const NotSet = "is empty or not set"

func resolveSecret(reference string, read fileutil.ReadFunc) (string, error) {
	var value string
	if name, ok := strings.CutPrefix(reference, secretEnvPrefix); ok {
		value = os.Getenv(name)
	} else if path, ok := secretFile(reference); ok {
		data, err := read(path)
		if err != nil {
			return "", fmt.Errorf("%s: %w", reference, err)
		}
		value = strings.TrimPrefix(string(data), "\ufeff")
	} else {
		return "", errors.New("must be secret://env/NAME or secret://file/PATH")
	}
	value = strings.TrimSpace(value)
	if value == "" {
		return "", fmt.Errorf("%s %s", reference, NotSet)
	}
	return value, nil
}

func secretFile(reference string) (path string, ok bool) {
	path, ok = strings.CutPrefix(reference, secretFilePrefix)
	if !filepath.IsAbs(path) {
		path = "/" + path
	}
	return path, ok
}

var envReference = regexp.MustCompile(secretEnvPrefix + `(\w+)`)

// SecretVariables returns the environment variables that the config refers to,
// in a comment or a table that does not parse too.
func (s *Snapshot) SecretVariables() []string {
	var names []string
	for _, match := range envReference.FindAllSubmatch(s.text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// SecretFiles returns the files that the config refers to as secret://file/PATH.
func (s *Snapshot) SecretFiles() []string { return secretFilesIn(s.File().Root) }

func secretFilesIn(value any) []string {
	var paths []string
	switch value := value.(type) {
	case string:
		if path, ok := secretFile(value); ok {
			paths = append(paths, path)
		}
	case []any:
		for _, element := range value {
			paths = append(paths, secretFilesIn(element)...)
		}
	case map[string]any:
		for _, member := range value {
			paths = append(paths, secretFilesIn(member)...)
		}
	}
	return paths
}
