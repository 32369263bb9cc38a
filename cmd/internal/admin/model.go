package admin

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redactkit/redactkit/ner/model"
)

// downloads keeps the installer, which alone can cancel its download and knows how that ended.
type downloads struct {
	mu        sync.Mutex
	installer *model.Installer
	paths     [2]string
}

func (d *downloads) cancel() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.installer != nil && d.installer.Cancel()
}

// installer follows [redaction.ner], except in the middle of a download.
func (s *Server) installer() *model.Installer {
	cfg, _ := s.store.Home.LoadConfig()
	d := &s.downloads
	paths := [2]string{cfg.NER.ModelDir, cfg.NER.Runtime}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.installer == nil || paths != d.paths && d.installer.Status().State != "installing" {
		d.installer = s.store.Home.ModelInstaller(cfg.NER, s.options.Model)
		d.paths = paths
	}
	return d.installer
}

func (s *Server) modelStatus(context.Context, none) (object, error) {
	status := s.installer().Status()
	stats := s.store.Runtime.ModelStats()
	state := "absent"
	switch {
	case status.State == "installing":
		state = "downloading"
	case status.Installed && stats.Loaded:
		state = "loaded"
	case status.Installed:
		state = "ready"
	case status.State == "failed":
		state = "error"
	}
	ran := stats.Calls > 0
	hasProgress := state == "downloading" || !status.Installed && status.DoneBytes > 0
	return object{
		"installed": status.Installed, "model_revision": status.ModelRevision, "ort_version": status.RuntimeVersion,
		"size_bytes": status.SizeBytes, "state": state, "own_model": status.OwnModel,
		"progress":       orNull(hasProgress, object{"done_bytes": status.DoneBytes, "total_bytes": status.SizeBytes}),
		"error":          orNull(status.Error != "", status.Error),
		"avg_latency_ms": orNull(ran, float64(stats.Mean)/float64(time.Millisecond)),
		"p50_latency_ms": orNull(ran, float64(stats.Median)/float64(time.Millisecond)),
		"calls":          stats.Calls, "last_used_at": orNull(ran, stats.LastUsed.UTC()),
		"platform_supported": status.PlatformSupported, "reason": orNull(status.Reason != "", status.Reason),
	}, nil
}

func orNull(known bool, value any) any {
	if !known {
		return nil
	}
	return value
}

func (s *Server) installModel(ctx context.Context, _ none) (object, error) {
	installer := s.installer()
	if installer.Status().Installed {
		return object{"started": false, "installed": true}, nil
	}
	err := installer.Start(context.WithoutCancel(ctx))
	if errors.Is(err, model.ErrBusy) {
		return object{"started": false, "installed": false}, nil
	}
	return object{"started": true, "installed": false}, err
}

func (s *Server) cancelModel(context.Context, none) (object, error) {
	return object{"cancelled": s.downloads.cancel()}, nil
}

func (s *Server) removeModel(ctx context.Context, _ none) (object, error) {
	removed, err := s.installer().Remove()
	s.refusal(ctx)
	return object{"removed": removed}, err
}
