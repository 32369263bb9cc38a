//go:build unix

package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

// upstream starts a provider that has read each request when it answers, and returns its table of the config.
func upstream(t *testing.T, answer http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the request's context end with its connection
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf("[gateway.upstreams.openai]\nurl = %q\n", server.URL)
}

func TestARequestPastTheBoundGets503UntilThereIsRoom(t *testing.T) {
	arrived := make(chan struct{}, 2)
	release := make(chan struct{})
	r := newRig(t, "[gateway]\nmax_requests = 1\n"+upstream(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived <- struct{}{}
		<-release
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices":[]}`)
	}))
	first := make(chan int, 1)
	go func() { first <- r.send(chatPath, question).Code }()
	select {
	case <-arrived:
	case status := <-first:
		t.Fatal("the first request got", status)
	}

	for _, refused := range []*httptest.ResponseRecorder{r.send(chatPath, question), r.send("/healthz", "")} {
		namesBound := strings.Contains(refused.Body.String(), "gateway.max_requests")
		if refused.Code != http.StatusServiceUnavailable || refused.Header().Get("Retry-After") == "" || !namesBound {
			t.Errorf("past the bound: %d %v %s", refused.Code, refused.Header(), refused.Body)
		}
	}
	close(release)
	if status := <-first; status != http.StatusOK {
		t.Error("the first request got", status)
	}
	if later := r.send(chatPath, question); later.Code != http.StatusOK {
		t.Errorf("with room again: %d %s", later.Code, later.Body)
	}
}

const impatient = "[gateway]\nupstream_timeout_seconds = 1\n"

func TestAProviderThatNeverAnswersGets502(t *testing.T) {
	t.Parallel()
	r := newRig(t, impatient+upstream(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	response := r.send(chatPath, question)
	if response.Code != http.StatusBadGateway || !strings.Contains(response.Body.String(), "gateway.upstream_timeout_seconds") {
		t.Errorf("%d %s", response.Code, response.Body)
	}
}

func TestAVaultThatIsDownIsDescribedToTheLogAlone(t *testing.T) {
	server := testdb.Postgres(t)
	t.Setenv("TEST_VAULT", server.URL)
	t.Setenv("TEST_KEY", strings.Repeat("A", 43)+"=")
	r := newRig(t, "[redaction]\nvault = 'secret://env/TEST_VAULT'\nkey = 'secret://env/TEST_KEY'\n"+openAI)
	const session = "X-Redaction-Session: chat"
	r.forwarded(chatPath, question, session)

	server.Stop()
	for range 10 { // the pool's broken connections fail first, in other words than a new one
		response := r.send(chatPath, question, session)
		body := response.Body.String()
		if response.Code != http.StatusServiceUnavailable || len(r.provider.Seen()) != 1 {
			t.Fatalf("%d %s", response.Code, body)
		}
		for _, detail := range []string{"127.0.0.1", "root", "postgres", testdb.Password} {
			if strings.Contains(body, detail) {
				t.Errorf("the caller is told %s: %s", detail, body)
			}
		}
	}
	if log := r.log.String(); !strings.Contains(log, must.Get(url.Parse(server.URL)).Host) || strings.Contains(log, testdb.Password) {
		t.Error("the log has", log)
	}
	server.Start()
	r.forwarded(chatPath, question, session)
}
