package model

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

const (
	weights     = "onnx/model_q4.onnx_data"
	weightBytes = 300_000
	libraryText = "the library"
)

// A server publishes small files under the real names, for one platform.
type server struct {
	*httptest.Server
	platform, root string
	files          map[string][]byte

	mu     sync.Mutex
	ranges []string // of each request for the weights
	// misbehave answers the nth request for the weights, or returns false.
	misbehave func(n int, w http.ResponseWriter, r *http.Request, data []byte) bool
}

func newServer(t *testing.T, platform string) *server {
	s := &server{platform: platform, root: filepath.Join(t.TempDir(), "home"), files: map[string][]byte{}}
	for _, file := range modelPins() {
		s.files[file.name] = []byte("the contents of " + file.name)
	}
	s.files[weights] = make([]byte, weightBytes)
	must.Get(rand.NewChaCha8([32]byte{}).Read(s.files[weights]))
	if r := releaseFor(platform); r.archive.name != "" {
		s.files[r.archive.name] = archiveOf(r)
	}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func archiveOf(r release) []byte {
	var out bytes.Buffer
	stem := strings.TrimSuffix(r.archive.name, path.Ext(r.archive.name))
	members := [][2]string{{stem + "/lib/debug/" + r.member, "symbols"}, {stem + "/lib/" + r.member, libraryText}}
	if path.Ext(r.archive.name) == ".zip" {
		archive := zip.NewWriter(&out)
		for _, m := range members {
			must.Get(must.Get(archive.Create(m[0])).Write([]byte(m[1])))
		}
		must.Do(archive.Close())
		return out.Bytes()
	}
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for _, m := range members {
		must.Do(archive.WriteHeader(&tar.Header{Name: "./" + m[0], Size: int64(len(m[1]))}))
		must.Get(archive.Write([]byte(m[1])))
	}
	must.Do(archive.Close())
	must.Do(packed.Close())
	return out.Bytes()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, modelPath), "/release/")
	data, ok := s.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if name == weights {
		s.mu.Lock()
		s.ranges = append(s.ranges, r.Header.Get("Range"))
		n, misbehave := len(s.ranges), s.misbehave
		s.mu.Unlock()
		if misbehave != nil && misbehave(n, w, r, data) {
			return
		}
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func (s *server) asked() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprintf("%q", s.ranges)
}

// installer has the server's files for its pins, and knows no other host.
func (s *server) installer(opts Options) *Installer {
	if opts.Endpoint == "" {
		opts.Endpoint = s.URL + "/"
	}
	i := New(s.root, &opts)
	i.platform, i.release, i.releaseURL, i.pause = s.platform, releaseFor(s.platform), s.URL+"/release/", time.Millisecond
	repin := func(p *pin) {
		p.size, p.sha256 = int64(len(s.files[p.name])), fmt.Sprintf("%x", sha256.Sum256(s.files[p.name]))
	}
	for n := range i.pins {
		repin(&i.pins[n])
	}
	repin(&i.release.archive)
	return i
}

// sendPart promises a whole file and sends its start.
func sendPart(w http.ResponseWriter, data []byte, n int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	_, _ = w.Write(data[:n])
	w.(http.Flusher).Flush()
}

func (s *server) checkInstalled(t *testing.T, i *Installer) {
	t.Helper()
	status := i.Status()
	equal(t, fmt.Sprint(status.State, status.Installed, status.DoneBytes), fmt.Sprint("installed", true, status.SizeBytes))
	for _, file := range i.pins {
		equal(t, bytes.Equal(must.Get(os.ReadFile(filepath.Join(status.ModelDir, file.name))), s.files[file.name]), true)
	}
	equal(t, string(must.Get(os.ReadFile(status.Runtime))), libraryText)
}

func listing(dir string) string {
	var names []string
	for _, entry := range must.Get(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func write(path string, data []byte) {
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, data, 0o600))
}
