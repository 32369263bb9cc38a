package model

import (
	"slices"

	"github.com/redactkit/redactkit/ner/internal/marker"
)

// A Status is what an [Installer] finds on disk, and how its last install went.
type Status struct {
	// State is installed, installing (in any process), failed, partial or absent.
	State string `json:"state"`
	// Installed is set if the model and the runtime are both there.
	Installed bool `json:"installed"`
	// OwnModel is set if the folder holds a model of the user's own.
	OwnModel bool `json:"own_model"`
	// ModelDir and Runtime are those of [Installer.Paths].
	ModelDir string `json:"model_dir"`
	Runtime  string `json:"runtime"`
	// ModelRevision and RuntimeVersion are the pinned ones, or empty for the user's own.
	ModelRevision  string `json:"model_revision"`
	RuntimeVersion string `json:"ort_version"`
	// DoneBytes of the SizeBytes of a whole install have been fetched.
	DoneBytes int64 `json:"done_bytes"`
	SizeBytes int64 `json:"size_bytes"`
	// Error says why the state is failed.
	Error string `json:"error,omitempty"`
	// PlatformSupported is set if there is a runtime for this platform, and Reason says why not.
	PlatformSupported bool   `json:"platform_supported"`
	Reason            string `json:"reason,omitempty"`
}

// Status looks at the files' lengths and the markers. It hashes nothing, and
// changes nothing.
func (i *Installer) Status() Status {
	i.mu.Lock()
	defer i.mu.Unlock()
	s := Status{State: "absent", OwnModel: marker.UsersOwn(i.options.ModelDir), PlatformSupported: true}
	s.ModelDir, s.Runtime = i.Paths()
	if !s.OwnModel {
		s.ModelRevision = Revision
	}
	if i.options.Runtime == "" {
		s.RuntimeVersion = RuntimeVersion
	}
	if err := i.unsupported(); err != nil {
		s.PlatformSupported = false
		s.Reason = err.Error()
	}
	parts := i.parts()
	s.DoneBytes, s.SizeBytes = progress(parts)
	s.Installed = s.PlatformSupported && !slices.ContainsFunc(parts, part.isMissing)
	switch {
	case i.running != nil || slices.ContainsFunc(parts, part.busy):
		s.State = "installing"
	case s.Installed:
		s.State = "installed"
	case i.failure != nil:
		s.State = "failed"
		s.Error = i.failure.Error()
	case slices.ContainsFunc(parts, part.isPartial):
		s.State = "partial"
	}
	return s
}

func (p part) isMissing() bool {
	_, ok := p.installed()
	return !ok
}

// isPartial reports whether an install of the part was begun, or has lost a file since.
func (p part) isPartial() bool {
	return p.isMissing() && (marker.Has(p.dir, marker.Unfinished) || marker.Has(p.dir, marker.Name))
}

func progress(parts []part) (done, total int64) {
	for _, p := range parts {
		_, whole := p.installed()
		for _, file := range p.pins {
			path := p.path(file.name)
			total += file.size
			if whole {
				done += file.size
			} else {
				done += min(max(sizeOf(path+partSuffix), sizeOf(path)), file.size)
			}
		}
	}
	return done, total
}
