package admin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

func TestModelDownload(t *testing.T) {
	// The first request gets some bytes and then waits. Later ones fail.
	ranges := make(chan string, 100)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ranges <- r.Header.Get("Range"); len(ranges) > 1 {
			http.NotFound(w, r)
			return
		}
		must.Get(w.Write(make([]byte, 100)))
		must.Do(http.NewResponseController(w).Flush())
		<-r.Context().Done()
	}))
	t.Cleanup(hub.Close)
	f := newFixture(t, "redaction.ner.runtime = 'runtime.so'")
	f.write("runtime.so", "stands for the runtime, which is then not fetched")
	f.options.Model.Endpoint = hub.URL
	until := func(part string) {
		for deadline := time.Now().Add(30 * time.Second); !strings.Contains(f.ask("redaction.model.status", "{}"), part); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal(f.ask("redaction.model.status", "{}", part))
			}
		}
	}
	f.ask("redaction.model.status", "{}", `"state":"absent"`, `"avg_latency_ms":null`, `"progress":null`, `"installed":false`)
	f.ask("redaction.model.install", "{}", `"started":true`)
	f.ask("redaction.model.install", "{}", `"started":false`)
	until(`"done_bytes":100,`)
	f.ask("redaction.model.status", "{}", `"state":"downloading"`)
	f.ask("redaction.model.cancel", "{}", `"cancelled":true`)
	f.ask("redaction.model.cancel", "{}", `"cancelled":false`)
	f.ask("redaction.model.install", "{}", `"started":true`)
	until(`"state":"error"`)
	if <-ranges; <-ranges != "bytes=100-" {
		t.Error("the second download did not resume")
	}
	f.ask("redaction.model.remove", "{}", `"removed":true`)
}

func TestAModelInUse(t *testing.T) {
	f := newFixture(t, fmt.Sprintf("[redaction.ner]\nthreads = 1\nmodel_dir = %q\nruntime = %q\n", testenv.ModelPart(t, "bert"), testenv.ModelPart(t, "libonnxruntime")))
	f.ask("redaction.model.status", "{}", `"state":"ready"`, `"own_model":true`, `"p50_latency_ms":null`)
	f.ask("redaction.model.install", "{}", `"installed":true,"started":false`)
	f.ask("redaction.update", `{"profiles":["ai_pii"]}`, `"applied":true`)
	f.ask("redaction.playground", `{"text":"Ask Paul Weber."}`, `"redacted":"Ask <REDACT:PERSON:`)
	f.ask("redaction.model.status", "{}", `"state":"loaded"`, `!"p50_latency_ms":null`, `!"calls":0`)
}
