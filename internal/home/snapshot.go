package home

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

// A Snapshot is the config as it was at one moment, with the keys, secrets,
// profiles and people that were read for it. It never changes, so whatever is
// derived from it can be kept for as long as [Runtime.Current] returns the same
// pointer. It is safe for concurrent use.
type Snapshot struct {
	home  Home
	files fileutil.Watcher

	text    []byte
	readErr error

	redaction    redact.Config
	redactionErr error

	parseOnce sync.Once
	file      *tomlfile.File
	syntax    tomlfile.Mistakes
}

// Snapshot reads the config. If that fails, so do the snapshot's methods.
func (h Home) Snapshot() *Snapshot { return h.snapshot(&fileutil.Files{}) }

// Follow returns a function that gives the config as it is now, for a caller with no [Runtime]. The function
// returns the same Snapshot until the file changes, and is safe for concurrent use.
func (h Home) Follow() func() *Snapshot {
	var mu sync.Mutex
	var files fileutil.Files
	var last *Snapshot
	return func() *Snapshot {
		mu.Lock()
		defer mu.Unlock()
		if last == nil || last.files.Changed() {
			last = h.snapshot(&files)
		}
		return last
	}
}

func (h Home) snapshot(files *fileutil.Files) *Snapshot {
	s := &Snapshot{home: h, files: fileutil.Watcher{Files: files}}
	s.text, s.readErr = s.files.Read(h.ConfigPath(), func(string) ([]byte, error) { return h.ReadConfig() })
	if s.readErr != nil {
		s.redactionErr = s.readErr
		return s
	}
	s.redaction, s.redactionErr = redact.ParseConfig(h.ConfigPath(), s.text)
	h.applyFlags(&s.redaction)
	return s
}

// IsBlankConfig reports whether a config sets nothing: it is missing, empty, or all comments.
func IsBlankConfig(text []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}

func (h Home) applyFlags(cfg *redact.Config) {
	if h.Profiles != nil {
		cfg.Profiles = h.Profiles
	}
	if h.CompactTokens && cfg.TokenStyle == "" {
		cfg.TokenStyle = "compact"
	}
	if h.WriteBack != "" {
		egress := map[string]redact.Egress{h.WriteBack + ".*": {RestoreArgs: "restore"}}
		maps.Copy(egress, cfg.ToolEgress)
		cfg.ToolEgress = egress
	}
}

// Home returns the home that the snapshot is of.
func (s *Snapshot) Home() Home { return s.home }

// Text returns the config's bytes, or why they could not be read. The caller must not modify them.
func (s *Snapshot) Text() ([]byte, error) { return s.text, s.readErr }

// Redaction returns the [redaction] table, with the flags applied. With an error,
// the Config still holds the keys that could be decoded.
func (s *Snapshot) Redaction() (redact.Config, error) { return s.redaction, s.redactionErr }

// File returns the parsed config, by which a mistake is given its line. It is
// never nil, and the caller must not modify it.
func (s *Snapshot) File() *tomlfile.File {
	s.parseOnce.Do(func() { s.file = tomlfile.Parse(s.home.ConfigPath(), s.text, &s.syntax) })
	return s.file
}

// Decode fills into from the top-level table of that name, if there is one. The
// caller may add mistakes of its own to those returned, which include a config
// that is unreadable or is not TOML.
func (s *Snapshot) Decode(table string, into any) tomlfile.Mistakes {
	if s.readErr != nil {
		return tomlfile.Mistakes{{Problem: s.readErr.Error()}}
	}
	file := s.File()
	mistakes := slices.Clone(s.syntax)
	if value, ok := file.Root[table]; ok {
		file.Decode(tomlfile.Key{table}, value, into, &mistakes)
	}
	return mistakes
}

// Enabled reports whether redaction is switched on.
func (s *Snapshot) Enabled() bool { return s.redaction.Enabled == nil || *s.redaction.Enabled }

// DataFileGuard returns the mode of the data file guard, which is "off" while redaction is.
func (s *Snapshot) DataFileGuard() (string, error) {
	if !s.Enabled() {
		return "off", s.redactionErr
	}
	return s.redaction.DataFileGuard, s.redactionErr
}

// LoadConfig reads the [redaction] table, and fails only if the file cannot be
// read. The Config remembers its mistakes, which [redact.New] reports.
func (h Home) LoadConfig() (redact.Config, error) {
	s := h.Snapshot()
	return s.redaction, s.readErr
}
