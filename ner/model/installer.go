// Package model installs the default NER model, OpenAI's Privacy Filter, and ONNX
// Runtime for package ner. It needs no cgo.
//
// Make an [Installer] for a folder with [New], and call [Installer.Install]. To show
// progress, call [Installer.Start] and poll [Installer.Status]. Then give
// [Installer.Paths] to ner.New. [Installer.Remove] deletes the NER model again.
//
// Every file is pinned by length and SHA-256. It is downloaded beside its place,
// resumed if that is interrupted, and renamed only once it is verified. A marker
// is written last, so a partial install reads as none.
package model

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// ErrBusy is returned while another install or removal, in any process, has the folder.
var ErrBusy = errors.New("another install of the NER model is under way")

// Options change where an [Installer] reads and writes. A nil *Options downloads from the publishers.
type Options struct {
	// ModelDir replaces <root>/models/privacy-filter. If it holds a model of
	// the user's own, that is left alone, and only the runtime is installed.
	ModelDir string
	// Runtime is an ONNX Runtime library that is already there, so that none is installed.
	Runtime string
	// Endpoint replaces https://huggingface.co, as HF_ENDPOINT does for its own clients.
	Endpoint string
	// From is a folder to copy from, with no use of the network. It holds the
	// model's files and this platform's runtime archive, under their published names.
	From string
	// Client is [http.DefaultClient] by default, which honours HTTPS_PROXY.
	Client *http.Client
	// Progress is called some times a second during an install, one call at a time.
	Progress func(doneBytes, totalBytes int64)
}

// An Installer manages the NER model under one folder. It is safe for concurrent use.
type Installer struct {
	options              Options
	root, runtimeDir     string
	platform             string
	pins                 []pin
	release              release
	modelURL, releaseURL string
	token                string
	// pause is the wait before a first retry, and patience the longest silence of a server.
	pause, patience time.Duration

	mu      sync.Mutex
	running *job
	failure error
}

// A job is an install under way.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// New returns the installer that keeps the NER model in root/models and the runtime
// in root/lib. It touches no file.
func New(root string, opts *Options) *Installer {
	i := &Installer{
		root:       root,
		platform:   runtime.GOOS + "/" + runtime.GOARCH,
		pins:       modelPins(),
		releaseURL: releaseURL,
		pause:      time.Second,
		patience:   time.Minute,
	}
	if opts != nil {
		i.options = *opts
	}
	i.options.ModelDir = cmp.Or(i.options.ModelDir, filepath.Join(root, "models", "privacy-filter"))
	i.runtimeDir = filepath.Join(root, "lib", "onnxruntime", RuntimeVersion)
	i.release = releaseFor(i.platform)
	i.modelURL = strings.TrimRight(cmp.Or(i.options.Endpoint, defaultEndpoint), "/") + modelPath
	return i
}

// SetToken has the files requested with a Hugging Face access token, which raises the hub's rate limit. The
// token is sent to the endpoint alone, and never to a host that it redirects to. Call it before an install starts.
func (i *Installer) SetToken(token string) { i.token = strings.TrimSpace(token) }

// Paths returns the ModelDir and Runtime for ner.New, whether or not they are there yet.
func (i *Installer) Paths() (modelDir, runtime string) {
	return i.options.ModelDir, cmp.Or(i.options.Runtime, filepath.Join(i.runtimeDir, i.release.library))
}

// Install verifies what is there and fetches what is missing or damaged. If it
// is cancelled or fails, the next one goes on from where it stopped.
func (i *Installer) Install(ctx context.Context) error {
	j, err := i.start(ctx)
	if err != nil {
		return err
	}
	<-j.done
	return j.err
}

// Start is [Installer.Install] in the background, for as long as ctx lasts.
// [Installer.Status] gives its progress and its outcome.
func (i *Installer) Start(ctx context.Context) error {
	_, err := i.start(ctx)
	return err
}

func (i *Installer) start(ctx context.Context) (*job, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.running != nil {
		return nil, ErrBusy
	}
	if err := i.unsupported(); err != nil {
		return nil, err
	}
	parts := i.parts()
	unlock, err := i.lock(parts)
	if err != nil {
		return nil, err
	}
	j := &job{done: make(chan struct{})}
	ctx, j.cancel = context.WithCancel(ctx)
	i.running = j
	i.failure = nil
	go func() {
		defer close(j.done)
		defer j.cancel()
		stop := i.report(parts)
		for _, p := range parts {
			if j.err = i.install(ctx, p); j.err != nil {
				break
			}
		}
		stop()
		i.mu.Lock()
		defer i.mu.Unlock()
		unlock()
		i.running = nil
		if !errors.Is(j.err, context.Canceled) {
			i.failure = j.err
		}
	}()
	return j, nil
}

// report calls Options.Progress until it is stopped, and once more then.
func (i *Installer) report(parts []part) (stop func()) {
	if i.options.Progress == nil {
		return func() {}
	}
	var reporter sync.WaitGroup
	stopped := make(chan struct{})
	reporter.Go(func() {
		for last := false; !last; i.options.Progress(progress(parts)) {
			select {
			case <-stopped:
				last = true
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}

// Cancel stops this Installer's install and waits for it, and reports whether
// there was one. What it has downloaded is kept.
func (i *Installer) Cancel() bool {
	i.mu.Lock()
	j := i.running
	i.mu.Unlock()
	if j != nil {
		j.cancel()
		<-j.done
	}
	return j != nil
}
