//go:build unix

package localtool

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func processorTime(f func()) time.Duration {
	var before, after syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	f()
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

// BenchmarkAgentTurn200 sends a history of 200 tool calls and 1 MB whose last turn is new, and compares
// all that is done to it with one decoding and encoding by encoding/json.
func BenchmarkAgentTurn200(b *testing.B) {
	c := newConversation(b, "")
	tok := c.readPassword()
	source := func(turn int) string {
		var text strings.Builder
		for line := range 80 {
			fmt.Fprintf(&text, "%d\tif err := step%d(ctx, \"item %d\"); err != nil { return }\n", line+1, turn, line)
		}
		return text.String()
	}
	for turn := range 198 {
		if turn%10 == 0 {
			c.call("Bash", object{"command": fmt.Sprintf("./migrate --step %d --password %s", turn, tok)}, source(turn))
		} else {
			c.call("Read", object{"file_path": fmt.Sprintf("/shop/step%d.go", turn)}, source(turn))
		}
	}
	c.next = object{"type": "text", "text": "Done."}
	var ours, theirs time.Duration
	var body []byte
	for turn := 1000; b.Loop(); turn++ {
		c.messages[len(c.messages)-1]["content"].([]object)[0]["content"] = source(turn)
		body = must.Get(json.Marshal(object{"model": "m", "messages": c.messages}))
		c.isDeaf = true
		ours += processorTime(func() { _ = c.post(body).Body.Close() })
		theirs += processorTime(func() {
			var decoded any
			must.Do(json.Unmarshal(body, &decoded))
			must.Get(json.Marshal(decoded))
		})
	}
	b.ReportMetric(float64(len(body))/1e6, "MB")
	b.ReportMetric(float64(ours)/float64(theirs), "x-json")
}
