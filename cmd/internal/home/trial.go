package home

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"reflect"

	"github.com/redactkit/redactkit/redact"
)

// Watch is Open for an editor, which must run while the config is broken.
// Nothing is read until [Runtime.Manager], whose error says what is wrong.
func (h Home) Watch(stderr io.Writer) *Runtime {
	return &Runtime{home: h, stderr: stderr, retry: true}
}

// ProfilePath is the file of a profile that is not built in.
func (h Home) ProfilePath(name string) string { return h.Path("redaction", "profiles", name+".toml") }

// Trial compiles rules that need not be the saved ones, with the home's people
// and model, and lends use a manager that writes no file. Its key is random.
func (r *Runtime) Trial(cfg redact.Config, profiles fs.FS, use func(*redact.Manager) error) error {
	detector := &r.model
	if saved, err := r.home.LoadConfig(); err != nil || !reflect.DeepEqual(saved.NER, cfg.NER) {
		detector = &liveDetector{}              // the saved rules keep theirs
		defer func() { _ = detector.Close() }() // it cannot fail
	}
	detector.configure(r.home, cfg.NER)
	cfg.Vault, cfg.Key, cfg.Audit = "", "", ""
	m, err := redact.New(cfg, &redact.Options{Profiles: profiles, People: os.DirFS(r.home.peopleDir()), Detector: detector})
	if err != nil {
		return err
	}
	return errors.Join(use(m), m.Close())
}
