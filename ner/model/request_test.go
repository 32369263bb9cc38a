package model

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestRetryAfterIsWaitedFor(t *testing.T) {
	s := newServer(t, "linux/amd64")
	var times []time.Time
	s.misbehave = func(n int, w http.ResponseWriter, _ *http.Request, _ []byte) bool {
		times = append(times, time.Now())
		if n == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return n == 1
	}
	must.Do(s.installer(Options{}).Install(t.Context()))
	equal(t, len(times), 2)
	equal(t, times[1].Sub(times[0]) >= time.Second, true)
}

func TestALongRetryAfterEndsTheInstall(t *testing.T) {
	for _, header := range []string{"7200", time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)} {
		s := newServer(t, "linux/amd64")
		s.misbehave = func(_ int, w http.ResponseWriter, _ *http.Request, _ []byte) bool {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
		failsWith(t, s.installer(Options{}).Install(t.Context()), "install again after that")
		equal(t, len(s.ranges), 1)
	}
}

func TestTheTokenGoesToTheHubAlone(t *testing.T) {
	s := newServer(t, "linux/amd64")
	var seen sync.Map
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store("storage", r.Header.Get("Authorization"))
		s.ServeHTTP(w, r)
	}))
	defer storage.Close()
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := "hub"
		if strings.HasPrefix(r.URL.Path, "/release/") {
			name = "release"
		}
		seen.Store(name, r.Header.Get("Authorization"))
		http.Redirect(w, r, storage.URL+r.URL.Path, http.StatusFound)
	}))
	defer hub.Close()

	installer := s.installer(Options{})
	installer.modelURL = hub.URL + modelPath
	installer.releaseURL = hub.URL + "/release/"
	installer.SetToken("hf_example\n")
	must.Do(installer.Install(t.Context()))
	for name, want := range map[string]any{"hub": "Bearer hf_example", "release": "", "storage": ""} {
		got, _ := seen.Load(name)
		equal(t, got, want)
	}
}
