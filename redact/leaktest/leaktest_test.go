package leaktest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/leaktest"
)

// A recorder is a test that keeps its failures.
type recorder struct {
	testing.TB
	failures []string
	cleanup  func()
}

func (r *recorder) Helper()                           {}
func (r *recorder) Cleanup(run func())                { r.cleanup = run }
func (r *recorder) Error(args ...any)                 { r.failures = append(r.failures, fmt.Sprint(args...)) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func TestEverySpellingFails(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, text := range map[string]string{
		"plain":          "write to mei.lin@example.com",
		"capitals":       "MEI.LIN@EXAMPLE.COM",
		"full width":     "０９０－１２３４－５６７８",
		"no hyphens":     "09012345678",
		"JSON":           `{"a":"\u738b\u5c0f\u660e"}`,
		"JSON in JSON":   `{"a":"{\"b\":\"\\u738b\\u5c0f\\u660e\"}"}`,
		"URL twice":      url.QueryEscape(url.QueryEscape("王小明")),
		"HTML":           "mei.lin&#64;example.com",
		"base64":         `{"data":"` + encode("to: mei.lin@example.com") + `"}`,
		"base64 of JSON": encode(`"\u738b\u5c0f\u660e"`),
	} {
		test := &recorder{}
		leaktest.Watch(test, "mei.lin@example.com", "090-1234-5678", "王小明").Check(text)
		if len(test.failures) != 1 || strings.ContainsAny(test.failures[0], "@王9") {
			t.Errorf("%s: got the failures %q, want one without the value", name, test.failures)
		}
	}
}

func TestAWatcherThatSawNothingFails(t *testing.T) {
	test := &recorder{}
	leaktest.Watch(test, "mei.lin@example.com")
	test.cleanup()
	if len(test.failures) != 1 {
		t.Errorf("got the failures %q", test.failures)
	}
}

func TestTransportChecksAndPassesOn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer server.Close()
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write([]byte("mei.lin@example.com"))
	_ = writer.Close()

	test := &recorder{}
	client := &http.Client{Transport: leaktest.Watch(test, "mei.lin@example.com").Transport(nil)}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, bytes.NewReader(zipped.Bytes()))
	request.Header.Set("Content-Encoding", "gzip")
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	echoed, _ := io.ReadAll(response.Body)
	if !bytes.Equal(echoed, zipped.Bytes()) || len(test.failures) != 1 {
		t.Errorf("echoed %d of %d bytes, with the failures %q", len(echoed), zipped.Len(), test.failures)
	}
}

func TestTheDefaultsMaskThePlantedPerson(t *testing.T) {
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = m.Close() }()
	p := leaktest.Person()
	safe, err := m.Transient("alice").Redact(t.Context(), fmt.Sprintf(`{"full_name":%q,"notes":"%s, %s, %s"}`, p.Name, p.Email, p.Phone, p.Card))
	if err != nil {
		t.Fatal(err)
	}
	leaktest.Watch(t, p.Values()...).Check(safe)
}
