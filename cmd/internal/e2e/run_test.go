package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestRunIsInvisible(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "")
	if out, _ := h.Run("typed", RedactkitPath, "run", "--", "sh", "-c", `cat; echo " $1"`, "sh", "--help"); out != "typed --help\n" {
		t.Errorf("the command printed %q", out)
	}
	if stderr := h.Fails("", RedactkitPath, "run", "--", "no-such-agent"); !strings.Contains(stderr, "no-such-agent") {
		t.Error(stderr)
	}
	for script, want := range map[string]string{
		`trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done`: "exit status 7",
		`echo ready; exec sleep 60`:                                    "signal: terminated",
	} {
		cmd := h.Command(RedactkitPath, "run", "--", "sh", "-c", script)
		out := bufio.NewReader(must(cmd.StdoutPipe()))
		must(0, cmd.Start())
		must(out.ReadString('\n'))
		must(0, cmd.Process.Signal(syscall.SIGTERM))
		if exit, _ := errors.AsType[*exec.ExitError](cmd.Wait()); exit == nil || exit.Error() != want {
			t.Errorf("%s ended with %v", script, exit)
		}
	}
}

// runToolCall is an LLM of OpenAI's Chat that has a shell print the token in the last message.
func runToolCall(t *testing.T) *httptest.Server {
	llm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		if strings.Contains(body, "example.org") || r.Header.Get("Authorization") != "Bearer own-login" {
			t.Errorf("the LLM got %v %s", r.Header, body)
		}
		_, rest, _ := strings.Cut(body, "Mail ")
		arguments := string(must(json.Marshal(object{"command": "echo " + strings.Fields(rest)[0]})))
		call := object{"id": "call_1", "type": "function", "function": object{"name": "bash", "arguments": arguments}}
		must(0, json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"tool_calls": []object{call}}}}}))
	}))
	t.Cleanup(llm.Close)
	return llm
}

const runRequest = `curl -s -H 'Authorization: Bearer own-login' -H 'Content-Type: application/json' ` +
	`-d '{"messages": [{"role": "user", "content": "Mail kai@example.org now"}]}' `

func TestRunServesOnlyItsCommand(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "", "OPENAI_BASE_URL="+runToolCall(t).URL+"/v1")
	out, stderr := h.Run("", RedactkitPath, "run", "--", "sh", "-c",
		runRequest+`"$OPENAI_BASE_URL/chat/completions"; `+runRequest+`"${OPENAI_BASE_URL%/*/*/*}/v1/chat/completions"; echo "$REDACTKIT_SESSION"`)
	for _, want := range []string{`echo 'kai@example.org'`, "serves only the command", "project:"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
	if stderr != "redactkit: masked 1 value: 1 EMAIL\n" {
		t.Errorf("the user was told %q", stderr)
	}
}

func TestAPlainGatewayServesLocalToolsOnlyIfTold(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "[gateway.upstreams.openai]\nurl = '"+runToolCall(t).URL+"'\n")
	for flag, restores := range map[string]bool{"--local-tools": true, "--local-tools=false": false} {
		url, _ := h.Listen(RedactkitPath, "gateway", "--listen", "127.0.0.1:0", flag)
		if out, _ := h.Run("", "sh", "-c", runRequest+url+"/v1/chat/completions"); strings.Contains(out, "kai@example.org") != restores {
			t.Errorf("%s: %s", flag, out)
		}
	}
}
