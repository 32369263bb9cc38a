// Package leaktest fails a test if a sensitive value reaches an LLM.
//
// Plant values in what your agent reads, and put a [Watcher] where its requests
// leave: below whatever masks them.
//
//	person := leaktest.Person()
//	store.Add(person.Name, person.Email)
//	w := leaktest.Watch(t, person.Values()...)
//	client := &http.Client{Transport: w.Transport(nil)}
package leaktest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// A Planted person is made up, and has values that occur nowhere by chance.
type Planted struct{ Name, Email, Phone, Card string }

// Person returns the person to plant.
func Person() Planted {
	return Planted{
		Name: "Ysolde Quenneville", Email: "yq7731@mailbox.example", Phone: "+1 415 555 0163", Card: "4012 8888 8888 1881",
	}
}

// Values lists the person's values, and each part of the name.
func (p Planted) Values() []string {
	return append([]string{p.Name, p.Email, p.Phone, p.Card}, strings.Fields(p.Name)...)
}

// A Watcher looks for planted values. It is safe for concurrent use.
type Watcher struct {
	t      testing.TB
	values []string
	checks atomic.Int64
}

// Watch returns a Watcher for some values. It also fails the test if by its end
// nothing was checked, since the requests then went some other way.
func Watch(t testing.TB, values ...string) *Watcher {
	t.Helper()
	w := &Watcher{t: t}
	for i, value := range values {
		if len(fold(value)) < shortestValue {
			t.Fatalf("leaktest: value %d is too short to be told from chance", i+1)
		}
		w.values = append(w.values, fold(value))
	}
	t.Cleanup(func() {
		if w.checks.Load() == 0 {
			t.Error("leaktest: no request or text was checked")
		}
	})
	return w
}

// Check fails the test if a text holds a planted value: in any letter case or
// width, with any punctuation, escaped for JSON, HTML or a URL, or in base64.
// The failure gives the value's place in the list, and not the value.
func (w *Watcher) Check(text string) {
	w.t.Helper()
	w.check("the text", text)
}

func (w *Watcher) check(subject, text string) {
	w.t.Helper()
	w.checks.Add(1)
	folded := readings(text)
	for i, value := range w.values {
		if strings.Contains(folded, value) {
			w.t.Errorf("leaktest: %s holds planted value %d", subject, i+1)
		}
	}
}

// Transport checks each request's URL, headers and body, and then sends it
// through next, or through [http.DefaultTransport] if that is nil.
func (w *Watcher) Transport(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{watcher: w, next: next}
}

type transport struct {
	watcher *Watcher
	next    http.RoundTripper
	sent    atomic.Int64
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer func(original io.Closer) { _ = original.Close() }(r.Body)
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	plain, err := decompress(body, r.Header.Get("Content-Encoding"))
	if err != nil {
		t.watcher.t.Errorf("leaktest: a request cannot be read: %v", err)
	}
	t.watcher.check(fmt.Sprintf("request %d", t.sent.Add(1)), fmt.Sprint(r.URL, "\n", r.Header, "\n", string(plain)))
	return t.next.RoundTrip(r)
}

func decompress(body []byte, encoding string) ([]byte, error) {
	switch encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		reader, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(reader)
	}
	return nil, fmt.Errorf("its body is encoded with %s", encoding)
}
