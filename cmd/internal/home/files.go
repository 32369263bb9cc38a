package home

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// Files is the config's [files] table.
type Files struct {
	AllowedRoots []string `toml:"allowed_roots"`
	Encoding     string   `toml:"encoding"`
	// secrets are the files that the config names as secret://file/PATH, and its audit log.
	secrets []string
}

// LoadFiles reads [files].
func (h Home) LoadFiles() (files Files, _ error) {
	data, err := h.ReadConfig()
	if err != nil {
		return files, err
	}
	var mistakes tomlfile.Mistakes
	config, key := tomlfile.Parse(h.ConfigPath(), data, &mistakes), tomlfile.Key{"files"}
	if table, ok := config.Root["files"]; ok {
		config.Decode(key, table, &files, &mistakes)
	}
	if _, err := sheet.ParseEncoding(files.Encoding); err != nil {
		mistakes.Add(config, key.With("encoding"), "%v", err)
	}
	for i, root := range files.AllowedRoots {
		if rest, ok := strings.CutPrefix(root, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
			if user, err := os.UserHomeDir(); err == nil {
				files.AllowedRoots[i] = filepath.Join(user, rest)
			}
		}
		if !filepath.IsAbs(files.AllowedRoots[i]) {
			mistakes.Add(config, key.With("allowed_roots"), "entry %d must be an absolute path, or start with ~/", i+1)
		}
	}
	redaction, _ := config.Root["redaction"].(map[string]any)
	audit, _ := redaction["audit"].(string)
	files.secrets = append(secretFiles(config.Root), h.AuditPath(audit))
	return files, mistakes.Err()
}

func secretFiles(value any) (paths []string) {
	switch value := value.(type) {
	case string:
		if path, ok := strings.CutPrefix(value, "secret://file/"); ok {
			paths = append(paths, path, "/"+path)
		}
	case []any:
		for _, element := range value {
			paths = append(paths, secretFiles(element)...)
		}
	case map[string]any:
		for _, member := range value {
			paths = append(paths, secretFiles(member)...)
		}
	}
	return paths
}

// Fence returns what an agent may read, by the config as it is now. Of the home
// that is the agent's folder and the attachments, whatever allowed_roots says.
func (h Home) Fence(agent string) (filesrc.Fence, error) {
	if agent == "." || !filepath.IsLocal(agent) || strings.ContainsAny(agent, `/\:`) {
		return filesrc.Fence{}, errors.New("the agent's id cannot name a folder: it must be one name, with no slash")
	}
	files, err := h.LoadFiles()
	if err != nil {
		return filesrc.Fence{}, err
	}
	own := h.Path("agents", agent)
	fence := filesrc.Fence{Roots: []string{own}, Encoding: files.Encoding, Private: append(files.secrets,
		h.Dir, h.Path("redaction"), h.Path("agents"), h.ConfigPath(), h.KeyPath(), h.VaultPath(), h.Path("identity.key"), filepath.Join(own, "agent.toml"))}
	// The agent could make this one a link to anywhere.
	if info, err := os.Lstat(filepath.Join(own, "attachments")); err == nil && info.IsDir() {
		fence.Roots = append(fence.Roots, filepath.Join(own, "attachments"))
	}
	fence.Roots = append(append(fence.Roots, h.Path("attachments")), files.AllowedRoots...)
	return fence, nil
}
