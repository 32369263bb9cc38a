//go:build unix

package llmhttp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// agentTurns returns the messages of a coding agent's turns, of 5 KB each: a reply with a call, and its result.
// The results are prose, logs and JSON rows in turn.
func agentTurns(count int) (messages [][]byte) {
	const size = 4300
	sources := [][]rune{[]rune(corpus.Prose(count * size)), []rune(corpus.Logs(count * size))}
	var table struct{ Rows []json.RawMessage }
	must.Do(json.Unmarshal([]byte(corpus.Rows(count*10)), &table))
	for i := range count {
		result := string(must.Get(json.Marshal(table.Rows[i/3*20 : i/3*20+20])))
		if i%3 < 2 {
			result = string(sources[i%3][i/3*size : (i/3+1)*size])
		}
		messages = append(messages,
			fmt.Appendf(nil, `{"role":"assistant","content":[{"type":"text","text":"Next is step %d."},`+
				`{"type":"tool_use","id":"c%[1]d","name":"Read","input":{"file_path":"/src/%[1]d.txt"}}]}`, i),
			fmt.Appendf(nil, `{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%d","content":%s}]}`, i, quote(result)))
	}
	return messages
}

// BenchmarkTurn masks the last turn of a conversation, and compares that with encoding/json
// decoding and encoding the same request. Each iteration's last turn is new.
func BenchmarkTurn(b *testing.B) {
	for _, count := range []int{50, 200} {
		for _, session := range []string{"session", "no-session", "all-new"} {
			b.Run(fmt.Sprintf("%s/%d", session, count), func(b *testing.B) { benchmarkTurn(b, session, count) })
		}
	}
}

func benchmarkTurn(b *testing.B, session string, count int) {
	messages := agentTurns(count)
	bodyOf := func(iteration int) []byte {
		earlier := bytes.Join(messages[:len(messages)-2], []byte(","))
		last := bytes.Join(messages[len(messages)-2:], []byte(","))
		last = bytes.Replace(last, []byte("Next"), fmt.Appendf(nil, "Try %d", iteration), 1)
		last = bytes.Replace(last, []byte(`"content":"`), fmt.Appendf(nil, `"content":"%d `, iteration), 1)
		return fmt.Appendf(nil, `{"model":"m","messages":[%s,%s]}`, earlier, last)
	}
	m := must.Get(redact.New(redact.Config{}, nil))
	defer func() { _ = m.Close() }()
	t := &llmhttp.Transport{Instructions: new(true), Base: roundTrip(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
	})}
	send := func(iteration int, body []byte) {
		switch session {
		case "session":
			t.Session = m.Session("alice", "chat")
		case "no-session":
			t.Session = m.Transient("alice")
		default:
			t.Session = m.Transient(strconv.Itoa(iteration))
		}
		resp, err := t.RoundTrip(must.Get(http.NewRequest(http.MethodPost, "http://provider.test"+messagesPath, bytes.NewReader(body))))
		if err != nil || resp.Body.Close() != nil || resp.StatusCode != http.StatusNoContent {
			b.Fatal(resp, err)
		}
	}
	send(0, bodyOf(0))
	var ours, theirs time.Duration
	for i := 1; b.Loop(); i++ {
		body := bodyOf(i)
		b.SetBytes(int64(len(body)))
		start := cpuTime()
		send(i, body)
		middle := cpuTime()
		var value any
		must.Do(json.Unmarshal(body, &value))
		must.Get(json.Marshal(value))
		ours += middle - start
		theirs += cpuTime() - middle
	}
	b.ReportMetric(float64(ours)/float64(theirs), "×json")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms")
	b.ReportMetric(float64(len(bodyOf(0))>>10), "KiB")
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
