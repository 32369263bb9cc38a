package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var plantedSteps = []step{
	{Method: "tools/list"}, callStep("all", nil), callStep("fail", nil), callStep("throw", nil), {Method: "resources/list"},
	{Method: "resources/templates/list"}, {"resources/read", object{"uri": "file:///a"}}, {Method: "prompts/list"}, {"prompts/get", object{"name": "p"}},
	{"completion/complete", object{"ref": object{"type": "ref/prompt", "name": "p"}, "argument": object{"name": "a", "value": ""}}},
}

// None of these tools fetches a URL.
var everythingSteps = []step{
	{Method: "tools/list"}, callStep("echo", object{"message": "こんにちは"}), callStep("get-structured-content", object{"location": "Chicago"}),
	callStep("get-sum", object{"a": 1.5, "b": 2}), callStep("get-tiny-image", nil), callStep("get-resource-links", nil),
	callStep("get-annotated-message", object{"messageType": "error"}), callStep("trigger-sampling-request", object{"prompt": "hi"}),
	callStep("trigger-long-running-operation", object{"duration": 0.01, "steps": 1}), callStep("missing", nil),
	{Method: "resources/list"}, {Method: "resources/templates/list"}, {"resources/read", object{"uri": "demo://resource/static/document/features.md"}},
	{Method: "prompts/list"}, {"prompts/get", object{"name": "simple-prompt"}},
	{"completion/complete", object{"ref": object{"type": "ref/prompt", "name": "completable-prompt"}, "argument": object{"name": "department", "value": "E"}}},
}

// reach returns the proxy's arguments for a server over a transport.
func reach(h *Home, server, transport string) []string {
	argv := ownServer(server, transport)
	if server == "everything" {
		argv = npmServer(h, "server-everything", strings.Replace(transport, "http", "streamableHttp", 1))
		argv = slices.Insert(argv, 1, "--import", must(filepath.Abs("testdata/node/loopback.js")))
	}
	if transport == "stdio" {
		return append([]string{"--"}, argv...)
	}
	address, _ := h.Listen(argv...)
	return []string{"--url", address + map[string]string{"http": "/mcp", "sse": "/sse"}[transport]}
}

// eachRoute runs a test for each client, each way to the proxy, and each way on to the server.
func eachRoute(t *testing.T, config string, upstreams []string, test func(h *Home, client string, through func(server string, steps ...step) view)) {
	for client, run := range clients {
		for _, near := range []string{"stdio", "http"} {
			for _, far := range upstreams {
				t.Run(client+"/"+near+"/"+far, func(t *testing.T) {
					t.Parallel()
					h := NewHome(t, config)
					test(h, client, func(server string, steps ...step) view {
						if near == "stdio" {
							return run(h, plan{Command: proxy("s", reach(h, server, far)...), Steps: steps})
						}
						address, stderr := h.Listen(proxy("s", append([]string{"--listen", ":0", "--session", "default"}, reach(h, server, far)...)...)...)
						v := run(h, plan{URL: address + "/mcp", Steps: steps})
						v.stderr += stderr.String()
						return v
					})
				})
			}
		}
	}
}

var base64Value = regexp.MustCompile(`"(?:blob|data)":"([\w+/=]+)"`)

// exposed is all the text that a client could read, blobs included.
func exposed(text string) string {
	for _, match := range base64Value.FindAllStringSubmatch(text, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(match[1])
		text += "\n" + string(decoded)
	}
	return text
}

// canonical drops what may differ: outputSchema, and events whose timing
// decides whether a client still reports them.
func canonical(v view, withEvents bool) string {
	for _, tool := range v.Results[0].(object)["tools"].([]any) {
		delete(tool.(object), "outputSchema")
	}
	var events []string
	for _, event := range v.Events {
		if text := Encode(event); withEvents || strings.Contains(text, "maxTokens") {
			events = append(events, text)
		}
	}
	slices.Sort(events)
	return Encode([]any{v.Greeting, v.Results}) + strings.Join(events, "\n")
}

func same(t testing.TB, got, want string) {
	t.Helper()
	for at := range min(len(got), len(want)) + 1 {
		if at == min(len(got), len(want)) && len(got) != len(want) || at < min(len(got), len(want)) && got[at] != want[at] {
			t.Errorf("they part at\n…%.300s\n…%.300s", got[max(at-100, 0):], want[max(at-100, 0):])
			return
		}
	}
}

func TestMatrix(t *testing.T) {
	t.Parallel()
	const config = "[redaction]\nallow_binary = ['s.get-tiny-image']"
	eachRoute(t, config, []string{"stdio", "http", "sse"}, func(h *Home, client string, through func(string, ...step) view) {
		clean := through("clean", plantedSteps...)
		same(h, canonical(clean, true), canonical(clients[client](h, plan{Command: ownServer("clean"), Steps: plantedSteps}), true))

		marked := through("marked", plantedSteps...)
		seen := exposed(Encode(marked) + marked.stderr)
		Lacks(h, seen, markerDomain)
		// Every field still arrives, with a token where the marker was.
		restored, _ := h.Run(seen, RedactkitPath, "restore")
		Contains(h, restored, "instructions"+markerDomain, "structured.key"+markerDomain, "read.blob"+markerDomain, "sampling.input"+markerDomain,
			"elicit.title"+markerDomain, "log.data"+markerDomain, "progress"+markerDomain, "url.message"+markerDomain, "schema.enum"+markerDomain)

		direct := clients[client](h, plan{Command: npmServer(h, "server-everything"), Steps: everythingSteps})
		everything := through("everything", append(slices.Clip(everythingSteps), callStep("echo", object{"message": "echo" + markerDomain}))...)
		Contains(h, Encode(everything.Results[len(everythingSteps)]), "Echo: <REDACT:EMAIL:")
		everything.Results = everything.Results[:len(everythingSteps)]
		same(h, canonical(everything, false), canonical(direct, false))
	})
}

const modernConfig = `
[redaction.tool_egress."s.send"]
restore_args = true
[redaction.rules.names]
type = "json_path"
match_tool = "s.send"
paths = ["$.name"]
category = "NAME"
`

// The server checks that Mcp-Param-To matches the body, asks for input, and answers the second round.
func TestStatelessRevision(t *testing.T) {
	t.Parallel()
	eachRoute(t, modernConfig, []string{"stdio", "http"}, func(h *Home, client string, through func(string, ...step) view) {
		if client == "typescript-1" {
			return // it does not speak this revision
		}
		tok, _ := h.Run("送信"+"josé"+markerDomain, RedactkitPath, "redact")
		v := through("modern", step{Method: "tools/list"}, callStep("send", object{"to": tok}))
		Lacks(h, Encode(v), markerDomain)
		Contains(h, Encode(v.Results), `{\"name\":\"<REDACT:NAME:`, `\"real\":true,\"state\":true`)
	})
}

func TestMarkersThatNoClientAsksFor(t *testing.T) {
	t.Parallel()
	for _, far := range []string{"stdio", "http", "sse"} {
		h := NewHome(t, "")
		p, direct := h.Pipe(proxy("s", reach(h, "marked", far)...)...), h.Pipe(ownServer("marked")...)
		p.Initialize()
		direct.Initialize()
		for _, ask := range [][2]string{
			{"tools/call", `{"name":"task"}`}, {"tools/call", `{"name":"input"}`}, {"tasks/get", `{"taskId":"t1"}`}, {"tasks/list", `{}`},
			{"tasks/result", `{"taskId":"t1"}`}, {"new/method", `{}`},
		} {
			seen, sent := exposed(p.Ask(ask[0], ask[1])), exposed(direct.Ask(ask[0], ask[1]))
			Lacks(t, seen, markerDomain)
			if got, want := strings.Count(seen, "<REDACT:"), strings.Count(sent, markerDomain); got != want || want == 0 {
				t.Errorf("%s %s: %d tokens for %d markers", far, ask, got, want)
			}
		}
	}
}

func TestRealServers(t *testing.T) {
	t.Parallel()
	key := "ghp_" + strings.Repeat("Ab1", 12)
	secrets := []string{"mei@example.com", "4111111111111111", key}
	for name, client := range clients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := must(filepath.EvalSymlinks(t.TempDir()))
			file := func(name string) string { return filepath.Join(dir, name) }
			notes := fmt.Sprintf("連絡先%s\ncard %s\nGITHUB=%s\n", secrets[0], secrets[1], key)
			must(0, os.WriteFile(file("notes.csv"), []byte(notes), 0o600))
			graph := `{"type":"entity","name":"Orla Quill","entityType":"lead","observations":["Orla Quill uses ` + strings.Join(secrets, " and ") + `"]}`
			must(0, os.WriteFile(file("graph.jsonl"), []byte(graph), 0o600))
			// Without the name recogniser, only the field rule below masks the lead's name.
			h := NewHome(t, "redaction.profiles = ['general', 'developer', 'cues', 'japan', 'taiwan_strict']", `REDACTKIT_MCP_PROXY_ENV=`+Encode(object{"MEMORY_FILE_PATH": file("graph.jsonl")}))
			files, memory := proxyFor("files", npmServer(t, "server-filesystem", dir)), proxyFor("memory", npmServer(t, "server-memory"))
			run := func(command []string, steps ...step) []any {
				return client(h, plan{Command: command, Steps: append([]step{{Method: "tools/list"}}, steps...)}).Results[1:]
			}

			read := run(files, callStep("read_text_file", object{"path": file("notes.csv")}), callStep("read_media_file", object{"path": file("notes.csv")}))
			Lacks(t, exposed(Encode(read)), secrets...)
			masked := read[0].(object)["structuredContent"].(object)["content"].(string)
			Contains(t, exposed(Encode(read[1])), masked)
			if restored, _ := h.Run(masked, RedactkitPath, "restore"); restored != notes {
				t.Errorf("restored %q", restored)
			}
			unruled := Encode(run(memory, callStep("read_graph", nil)))
			Lacks(t, unruled, secrets...)
			Contains(t, unruled, "Orla Quill")

			h.Configure(`
[redaction.data_sources.memory]
tools = ["memory.*"]
table = "entities"
record_paths = ["$.entities[*]", "$[*]"]
[redaction.rules.names]
type = "db_field"
source = "memory"
fields = ["entities.name"]
category = "NAME"
[redaction.tool_egress."files.write_file"]
restore_args = true
`)
			ruled := Encode(run(memory, callStep("read_graph", nil)))
			Lacks(t, ruled, "Orla", "Quill")
			Contains(t, ruled, `"observations":["<REDACT:NAME:`)
			written := run(files, callStep("write_file", object{"path": file("copy.txt"), "content": masked}),
				callStep("create_directory", object{"path": file(anyToken.FindString(masked))}))
			Contains(t, Encode(written[1]), `"error":-32007`, `"kind":"redaction_egress_deny"`, `"tool":"files.create_directory"`)
			if copied := string(must(os.ReadFile(file("copy.txt")))); copied != notes || len(must(os.ReadDir(dir))) != 3 {
				t.Errorf("the server wrote %q, or made the folder", copied)
			}
		})
	}
}
