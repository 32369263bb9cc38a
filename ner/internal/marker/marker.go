// Package marker is how the installer tells the detector what a folder holds.
package marker

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	// Name is the file that is written last, once all the others are verified.
	Name = "installed.json"
	// Unfinished is the file that is there until then. It tells a partial
	// install from a model that the user put in the folder.
	Unfinished = "installing"
)

// A Marker lists a folder's verified files, by path, with their SHA-256.
type Marker struct {
	ModelRevision  string            `json:"model_revision,omitempty"`
	RuntimeVersion string            `json:"ort_version"`
	VerifiedAt     time.Time         `json:"verified_at"`
	Files          map[string]string `json:"files"`
}

// Read returns a folder's marker.
func Read(dir string) (m Marker, err error) {
	path := filepath.Join(dir, Name)
	data, err := os.ReadFile(path)
	if err != nil {
		return Marker{}, err
	}
	if json.Unmarshal(data, &m) != nil {
		return Marker{}, fmt.Errorf("%s is damaged", path)
	}
	return m, nil
}

// Has reports whether a folder has a file.
func Has(dir, name string) bool {
	info, err := os.Stat(filepath.Join(dir, name))
	return err == nil && !info.IsDir()
}

// UsersOwn reports whether a folder holds a model that the installer did not put there.
func UsersOwn(dir string) bool {
	return Has(dir, "config.json") && !Has(dir, Name) && !Has(dir, Unfinished)
}
