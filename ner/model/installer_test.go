package model

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/ner/internal/marker"
)

func TestInstallsOnEachPlatform(t *testing.T) {
	for platform, library := range map[string]string{
		"darwin/arm64": "libonnxruntime.dylib", "linux/amd64": "libonnxruntime.so", "linux/arm64": "libonnxruntime.so",
		"windows/amd64": "onnxruntime.dll", "windows/arm64": "onnxruntime.dll",
	} {
		s := newServer(t, platform)
		var done, total int64
		i := s.installer(Options{Progress: func(d, t int64) { done, total = d, t }})
		equal(t, i.Status().State, "absent")
		equal(t, must.Get(i.Remove()), false)
		equal(t, listing(filepath.Dir(s.root)), "")
		must.Do(i.Install(t.Context()))
		s.checkInstalled(t, i)
		equal(t, done == total && total > weightBytes, true)
		equal(t, listing(filepath.Join(s.root, "lib/onnxruntime/1.24.2")), ".lock installed.json "+library)
		m := must.Get(marker.Read(filepath.Join(s.root, "models/privacy-filter")))
		equal(t, fmt.Sprint(m.ModelRevision, m.RuntimeVersion, len(m.Files)), fmt.Sprint(Revision, RuntimeVersion, 6))
	}
}

func TestOtherPlatformsNeedTheirOwnRuntime(t *testing.T) {
	s := newServer(t, "darwin/amd64")
	failsWith(t, s.installer(Options{}).Install(t.Context()), "not published for darwin/amd64")
	equal(t, s.installer(Options{}).Status().PlatformSupported, false)
	own := filepath.Join(t.TempDir(), "own.dylib")
	i := s.installer(Options{Runtime: own})
	failsWith(t, i.Install(t.Context()), "no file")
	write(own, []byte(libraryText))
	must.Do(i.Install(t.Context()))
	s.checkInstalled(t, i)
	equal(t, listing(s.root), "models")
}

func TestBadServers(t *testing.T) {
	type answer = func(n int, w http.ResponseWriter, r *http.Request, data []byte) bool
	dropThen := func(next answer) answer {
		return func(n int, w http.ResponseWriter, r *http.Request, data []byte) bool {
			if n == 1 {
				sendPart(w, data, 1000)
			}
			return n == 1 || n == 2 && next != nil && next(n, w, r, data)
		}
	}
	send := func(status int, change func([]byte) []byte) answer {
		return func(_ int, w http.ResponseWriter, _ *http.Request, data []byte) bool {
			w.Header().Set("Content-Range", "bytes 5-9/10")
			w.WriteHeader(status)
			_, _ = w.Write(change(bytes.Clone(data)))
			return true
		}
	}
	same, none := func(b []byte) []byte { return b }, func([]byte) []byte { return nil }
	const wrong = "not the pinned file"
	for name, c := range map[string]struct {
		answer         answer
		asked, failure string
	}{
		"drops":           {dropThen(nil), `["" "bytes=1000-"]`, ""},
		"ignores Range":   {dropThen(send(200, same)), `["" "bytes=1000-"]`, ""},
		"refuses Range":   {dropThen(send(416, none)), `["" "bytes=1000-" ""]`, ""},
		"another range":   {dropThen(send(206, same)), `["" "bytes=1000-" ""]`, ""},
		"busy once":       {dropThen(send(503, none)), `["" "bytes=1000-" "bytes=1000-"]`, ""},
		"always busy":     {send(429, none), `["" "" "" ""]`, "429 Too Many"},
		"lacks it":        {send(404, none), `[""]`, "404 Not Found"},
		"one wrong bit":   {send(200, func(b []byte) []byte { b[7777] ^= 1; return b }), `[""]`, wrong},
		"too many bytes":  {send(200, func(b []byte) []byte { return append(b, b...) }), `[""]`, wrong},
		"a sign-in page":  {send(200, func([]byte) []byte { return []byte("<html>") }), `[""]`, wrong},
		"never completes": {send(200, func(b []byte) []byte { return b[:9000] }), `["" "bytes=9000-" "bytes=9000-" "bytes=9000-" "bytes=9000-"]`, "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, "linux/amd64")
			s.misbehave = c.answer
			i := s.installer(Options{Endpoint: strings.Replace(s.URL, "://", "://mei:hunter2@", 1)})
			err := i.Install(t.Context())
			equal(t, s.asked(), c.asked)
			if c.failure == "" {
				must.Do(err)
				s.checkInstalled(t, i)
				return
			}
			failsWith(t, err, c.failure)
			status := i.Status()
			equal(t, fmt.Sprint(status.State, status.Installed, status.Error), fmt.Sprint("failed", false, err.Error()))
			equal(t, strings.Contains(status.Error, "hunter2"), false)
			equal(t, marker.Has(status.ModelDir, weights) || marker.Has(status.ModelDir, marker.Name), false)
			equal(t, marker.Has(status.ModelDir, weights+partSuffix), name == "never completes")
			equal(t, s.installer(Options{}).Status().State, "partial")
		})
	}
}

func stallOnce(n int, w http.ResponseWriter, r *http.Request, data []byte) bool {
	if n == 1 {
		sendPart(w, data, 1000)
		<-r.Context().Done()
	}
	return n == 1
}

func TestSilenceIsRetried(t *testing.T) {
	s := newServer(t, "linux/amd64")
	s.misbehave = stallOnce
	i := s.installer(Options{})
	i.patience = time.Second
	must.Do(i.Install(t.Context()))
	s.checkInstalled(t, i)
}

func TestCancelResumeAndSecondInstaller(t *testing.T) {
	s := newServer(t, "linux/amd64")
	s.misbehave = stallOnce
	first, second := s.installer(Options{}), s.installer(Options{})
	equal(t, first.Cancel(), false)
	must.Do(first.Start(t.Context()))
	for status := second.Status(); status.SizeBytes-status.DoneBytes != weightBytes-1000; status = second.Status() {
		equal(t, status.State, "installing")
		time.Sleep(time.Millisecond)
	}
	_, removing := second.Remove()
	for _, err := range []error{first.Start(t.Context()), second.Install(t.Context()), removing} {
		equal(t, errors.Is(err, ErrBusy), true)
	}
	equal(t, first.Cancel(), true)
	equal(t, first.Status().State, "partial")
	must.Do(second.Install(t.Context()))
	equal(t, s.asked(), `["" "bytes=1000-"]`)
	s.checkInstalled(t, first)
}

func TestInstallAgainRepairsOnlyWhatIsDamaged(t *testing.T) {
	s := newServer(t, "linux/amd64")
	i := s.installer(Options{})
	must.Do(i.Install(t.Context()))
	dir, library := i.Paths()
	before := must.Get(os.Stat(filepath.Join(dir, marker.Name)))
	must.Do(i.Install(t.Context()))
	equal(t, os.SameFile(before, must.Get(os.Stat(filepath.Join(dir, marker.Name)))), true)
	write(filepath.Join(dir, "config.json"), bytes.ToUpper(s.files["config.json"]))
	write(library, []byte("damaged"))
	must.Do(i.Install(t.Context()))
	s.checkInstalled(t, i)
	equal(t, s.asked(), `[""]`)

	write(filepath.Join(dir, "notes.txt"), nil)
	equal(t, must.Get(i.Remove()), true)
	equal(t, listing(dir), ".lock notes.txt")
	equal(t, i.Status().State, "absent")
	equal(t, marker.Has("", library), true)
}

func TestInstallFromAFolder(t *testing.T) {
	s, from := newServer(t, "linux/amd64"), t.TempDir()
	s.Close()
	i := s.installer(Options{From: from})
	failsWith(t, i.Install(t.Context()), "onnxruntime-linux-x64-1.24.2.tgz")
	for name, data := range s.files {
		write(filepath.Join(from, strings.Replace(name, weights, filepath.Base(weights), 1)), data)
	}
	write(filepath.Join(from, "tokenizer.json"), bytes.ToUpper(s.files["tokenizer.json"]))
	failsWith(t, i.Install(t.Context()), "tokenizer.json: it is not the pinned file")
	write(filepath.Join(from, "tokenizer.json"), s.files["tokenizer.json"])
	must.Do(i.Install(t.Context()))
	s.checkInstalled(t, i)
}

func TestAUsersOwnModelIsLeftAlone(t *testing.T) {
	s, own := newServer(t, "linux/amd64"), t.TempDir()
	write(filepath.Join(own, "config.json"), []byte("mine"))
	i := s.installer(Options{ModelDir: own})
	must.Do(i.Install(t.Context()))
	equal(t, i.Status().Installed && i.Status().OwnModel, true)
	_, err := i.Remove()
	failsWith(t, err, "left alone")
	equal(t, listing(own)+" "+string(must.Get(os.ReadFile(filepath.Join(own, "config.json")))), "config.json mine")
}
