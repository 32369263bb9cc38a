//go:build soak

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// A client says how to start one agent, and how its LLM calls each kind of tool.
type client struct {
	name string
	// program is under node_modules.
	program string
	// configure points it at the LLM, and returns the file that lists the two MCP servers.
	configure func(b *bench) (serversFile string)
	// start and resume come before the prompt.
	start, resume []string
	tools         func(project string) tools
}

type tools struct {
	read, image, search, shell func(string) turn
	write                      func(path, content string) turn
	edit                       func(path, before, after string) turn
	mcp                        func(server, tool string, args object) turn
	// delegate has a sub-agent do a task, and waits for it.
	delegate func(task string) []turn
}

func call(tool string, pairs ...any) turn {
	args := object{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	return turn{tool: tool, args: args}
}

func encode(value any) string { return string(must.Get(json.Marshal(value))) }

var clients = []client{claude, codex, gemini, opencode}

var claudeFlags = []string{"--model", "claude-sonnet-4-5", "--allowedTools", "Read,Edit,Write,Bash,Grep,Agent,mcp__crm,mcp__plain", "--mcp-config", ".mcp.json"}

var claude = client{
	name:    "claude",
	program: "@anthropic-ai/claude-code-linux-" + nodeArch + "/claude",
	start:   append(claudeFlags[:6:6], "-p"),
	resume:  append(claudeFlags[:6:6], "--continue", "-p"),
	configure: func(b *bench) string {
		b.setenv("ANTHROPIC_BASE_URL="+b.llm.URL, "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
		return b.put(filepath.Join(b.project, ".mcp.json"), encode(object{"mcpServers": b.servers()}))
	},
	tools: func(project string) tools {
		read := func(path string) turn { return call("Read", "file_path", filepath.Join(project, path)) }
		return tools{
			read:   read,
			image:  read,
			search: func(pattern string) turn { return call("Grep", "pattern", pattern, "output_mode", "content") },
			shell:  func(command string) turn { return call("Bash", "command", command) },
			write: func(path, content string) turn {
				return call("Write", "file_path", filepath.Join(project, path), "content", content)
			},
			edit: func(path, before, after string) turn {
				return call("Edit", "file_path", filepath.Join(project, path), "old_string", before, "new_string", after)
			},
			mcp: func(server, tool string, args object) turn {
				return turn{tool: "mcp__" + server + "__" + tool, args: args}
			},
			delegate: func(task string) []turn {
				return []turn{call("Agent", "description", "Look it up", "prompt", task, "subagent_type", "general-purpose", "run_in_background", false)}
			},
		}
	},
}

func javaScript(format string, args ...any) turn {
	for i, arg := range args {
		args[i] = encode(arg)
	}
	return turn{tool: "exec", args: fmt.Sprintf(format, args...)}
}

func codexShell(command string) turn {
	return javaScript("text(await tools.exec_command({cmd: %s, login: false}));", command)
}

func codexPatch(header, body string) turn {
	return javaScript("const patch = %s;\ntext(await tools.apply_patch(patch));", "*** Begin Patch\n*** "+header+"\n"+body+"*** End Patch\n")
}

func signed(sign, text string) string {
	return sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign) + "\n"
}

var codex = client{
	name:    "codex",
	program: ".bin/codex",
	start:   []string{"exec", "-c", `sandbox_mode="danger-full-access"`},
	resume:  []string{"exec", "resume", "--last", "-c", `sandbox_mode="danger-full-access"`},
	configure: func(b *bench) string {
		b.setenv("CODEX_API_KEY=made-up")
		config := fmt.Sprintf("openai_base_url = %q\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n[features]\nplugins = false\n", b.llm.URL+"/v1")
		for name, server := range b.servers() {
			config += fmt.Sprintf("[mcp_servers.%s]\ncommand = %q\nargs = %s\nrequired = true\nstartup_timeout_sec = 120\ndefault_tools_approval_mode = \"approve\"\n",
				name, server["command"], encode(server["args"]))
		}
		return b.put(filepath.Join(b.home, ".codex", "config.toml"), config)
	},
	tools: func(project string) tools {
		return tools{
			read: func(path string) turn { return codexShell("cat " + path) },
			image: func(path string) turn {
				return javaScript("image(await tools.view_image({path: %s}));", filepath.Join(project, path))
			},
			search: func(pattern string) turn {
				return codexShell("grep -rnE --exclude-dir=.git " + singleQuoted(pattern) + " .")
			},
			shell: codexShell,
			write: func(path, content string) turn { return codexPatch("Add File: "+path, signed("+", content)) },
			edit: func(path, before, after string) turn {
				return codexPatch("Update File: "+path, "@@\n"+signed("-", before)+signed("+", after))
			},
			mcp: func(server, tool string, args object) turn {
				return javaScript("text(await tools.mcp__"+server+"__"+tool+"(%s));", args)
			},
			delegate: func(task string) []turn {
				return []turn{
					call("collaboration.spawn_agent", "task_name", "lookup", "message", task, "fork_turns", "none"),
					call("collaboration.wait_agent", "timeout_ms", 120_000),
				}
			},
		}
	},
}

var gemini = client{
	name:    "gemini",
	program: ".bin/gemini",
	start:   []string{"--yolo", "-m", "gemini-2.5-pro", "-p"},
	resume:  []string{"--yolo", "-m", "gemini-2.5-pro", "--resume", "latest", "-p"},
	configure: func(b *bench) string {
		b.setenv("GOOGLE_GEMINI_BASE_URL="+b.llm.URL, "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
		settings := object{
			"mcpServers": b.servers(),
			"privacy":    object{"usageStatisticsEnabled": false},
			"security":   object{"auth": object{"selectedType": "gemini-api-key"}},
			"telemetry":  object{"enabled": false},
			"general":    object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"model":      object{"disableLoopDetection": true},
		}
		return b.put(filepath.Join(b.home, ".gemini", "settings.json"), encode(settings))
	},
	tools: func(string) tools {
		read := func(path string) turn { return call("read_file", "file_path", path) }
		return tools{
			read:   read,
			image:  read,
			search: func(pattern string) turn { return call("grep_search", "pattern", pattern) },
			shell:  func(command string) turn { return call("run_shell_command", "command", command) },
			write:  func(path, content string) turn { return call("write_file", "file_path", path, "content", content) },
			edit: func(path, before, after string) turn {
				return call("replace", "file_path", path, "instruction", "Edit it", "old_string", before, "new_string", after)
			},
			mcp: func(server, tool string, args object) turn {
				return turn{tool: "mcp_" + server + "_" + tool, args: args}
			},
			delegate: func(task string) []turn {
				return []turn{call("invoke_agent", "agent_name", "generalist", "prompt", task)}
			},
		}
	},
}

var opencode = client{
	name:    "opencode",
	program: "opencode-linux-" + nodeArch + "/bin/opencode",
	start:   []string{"run", "-m", "anthropic/claude-sonnet-4-5"},
	resume:  []string{"run", "-m", "anthropic/claude-sonnet-4-5", "--continue"},
	configure: func(b *bench) string {
		b.setenv("ANTHROPIC_API_KEY=made-up", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
		servers := object{}
		for name, server := range b.servers() {
			servers[name] = object{"type": "local", "command": append([]string{server["command"].(string)}, server["args"].([]string)...), "timeout": 120_000}
		}
		return b.put(filepath.Join(b.home, ".config", "opencode", "opencode.json"), encode(object{
			"mcp":        servers,
			"permission": object{"*": "allow", "read": "allow"},
			"provider":   object{"anthropic": object{"options": object{"baseURL": b.llm.URL + "/v1"}}},
		}))
	},
	tools: func(project string) tools {
		read := func(path string) turn { return call("read", "filePath", filepath.Join(project, path)) }
		return tools{
			read:   read,
			image:  read,
			search: func(pattern string) turn { return call("grep", "pattern", pattern) },
			shell:  func(command string) turn { return call("bash", "command", command) },
			write: func(path, content string) turn {
				return call("write", "filePath", filepath.Join(project, path), "content", content)
			},
			edit: func(path, before, after string) turn {
				return call("edit", "filePath", filepath.Join(project, path), "oldString", before, "newString", after)
			},
			mcp: func(server, tool string, args object) turn { return turn{tool: server + "_" + tool, args: args} },
			delegate: func(task string) []turn {
				return []turn{call("task", "description", "Look it up", "prompt", task, "subagent_type", "general")}
			},
		}
	},
}
