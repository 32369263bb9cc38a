package home

import (
	"errors"
	"io/fs"
	"os"
	"reflect"

	"github.com/redactkit/redactkit/redact"
)

// Trial compiles rules that need not be the saved ones, with the home's people
// and NER model, and calls use with a manager that writes no file. Its key is random.
func (r *Runtime) Trial(cfg redact.Config, profiles fs.FS, use func(*redact.Manager) error) error {
	detector := &r.detector
	saved, err := r.home.LoadConfig()
	if err != nil || !reflect.DeepEqual(saved.NER, cfg.NER) {
		detector = &liveDetector{} // the saved rules keep theirs
		defer detector.close()
	}
	detector.configure(r.home, cfg.NER)
	options := &redact.Options{Profiles: profiles, People: os.DirFS(r.home.peopleDir()), Detector: detector}
	manager, err := redact.New(withoutStorage(cfg), options)
	if err != nil {
		return err
	}
	return errors.Join(use(manager), manager.Close())
}
