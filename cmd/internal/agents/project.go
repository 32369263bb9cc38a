package agents

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ProjectRoot returns the top of the Git repository that holds a folder, or else the folder itself.
func ProjectRoot(dir string) string {
	for parent := dir; parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if _, err := os.Lstat(filepath.Join(parent, ".git")); err == nil {
			return parent
		}
	}
	return dir
}

// maxSessionPath keeps a session's name within what a gateway takes.
const maxSessionPath = 200

// ProjectSession returns the session that "redactkit run" uses in a folder: "project:" and the project's path.
func ProjectSession(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	root := ProjectRoot(dir)
	if len(root) > maxSessionPath || !utf8.ValidString(root) || strings.ContainsFunc(root, unicode.IsControl) ||
		strings.TrimSpace(root) != root {
		return fmt.Sprintf("project:%x", sha256.Sum256([]byte(root)))
	}
	return "project:" + root
}
