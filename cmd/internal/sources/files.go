package sources

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// FileSettings is the [files] table.
type FileSettings struct {
	AllowedRoots []string `toml:"allowed_roots"`
	Encoding     string   `toml:"encoding"`
}

// Files returns [files], with ~ expanded in its roots.
func Files(s *home.Snapshot) (FileSettings, error) {
	var files FileSettings
	mistakes := s.Decode("files", &files)
	if _, err := sheet.ParseEncoding(files.Encoding); err != nil {
		mistakes.Add(s.File(), tomlfile.Key{"files", "encoding"}, "%v", err)
	}
	for i, root := range files.AllowedRoots {
		files.AllowedRoots[i] = expandTilde(root)
		if !filepath.IsAbs(files.AllowedRoots[i]) {
			mistakes.Add(s.File(), tomlfile.Key{"files", "allowed_roots"},
				"entry %d must be an absolute path, or start with ~/", i+1)
		}
	}
	return files, mistakes.Err()
}

func expandTilde(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return filepath.Join(user, rest)
}

// Fence returns what an agent may read. Of the home that is the agent's folder
// and the attachments, whatever allowed_roots says.
func Fence(s *home.Snapshot, agent string) (filesrc.Fence, error) {
	if agent == "." || !filepath.IsLocal(agent) || strings.ContainsAny(agent, `/\:`) {
		return filesrc.Fence{}, errors.New("the agent's id cannot name a folder: it must be one name, with no slash")
	}
	files, err := Files(s)
	if err != nil {
		return filesrc.Fence{}, err
	}
	h := s.Home()
	own := h.Path("agents", agent)

	roots := []string{own}
	// The agent could make its attachments folder a link to anywhere.
	attachments := filepath.Join(own, "attachments")
	if info, err := os.Lstat(attachments); err == nil && info.IsDir() {
		roots = append(roots, attachments)
	}
	roots = append(roots, h.Path("attachments"))
	roots = append(roots, files.AllowedRoots...)

	cfg, _ := s.Redaction() // the audit log stays private whatever else is wrong with the table
	private := append(s.SecretFiles(),
		h.AuditPath(cfg.Audit), h.Dir, h.Path("redaction"), h.Path("agents"), h.ConfigPath(), h.KeyPath(),
		h.VaultPath(), h.Path("identity.key"), filepath.Join(own, "agent.toml"))
	return filesrc.Fence{Roots: roots, Private: private, Encoding: files.Encoding}, nil
}
