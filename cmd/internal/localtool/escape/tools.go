package escape

import (
	"cmp"
	"regexp"
	"runtime"
	"strings"
)

// A role is what a client's own tool does with its arguments.
type role uint8

const (
	foreign role = iota
	// plain tools take paths, or text that the user reads.
	plain
	writesFile
	searches
	listsFiles
	patches
	runsShell
	runsPowerShell
	typesInput
	runsJavaScript
	fetches
	// prompts tools hand their arguments to an LLM, through the gateway again.
	prompts
)

// roles lists the built-in tools of Claude Code, Codex, Gemini CLI and opencode, and those
// that providers define. A client's namespace comes before a dot.
var roles = tableOf(map[role]string{
	plain: `read ls list read_file read_many_files list_directory view_image lsp enterworktree
		wait bashoutput taskoutput read_background_output
		todowrite write_todos update_plan askuserquestion ask_user question request_user_input
		request_user_input_async send_message_to_user_async exitplanmode exit_plan_mode save_memory
		update_topic reportfindings taskcreate taskupdate pushnotification`,
	writesFile: `write edit multiedit notebookedit write_file replace str_replace_based_edit_tool str_replace_editor`,
	searches:   `grep grep_search search_file_content grep_files`,
	listsFiles: `glob`,
	patches:    `apply_patch patch apply_patch_call`,
	runsShell: `bash monitor run_shell_command exec_command shell shell_command container.exec
		shell_call local_shell_call`,
	runsPowerShell: `powershell`,
	typesInput:     `write_stdin`,
	runsJavaScript: `exec`,
	fetches:        `webfetch web_fetch`,
	prompts: `agent task invoke_agent complete_task codebase_investigator sendmessage skill activate_skill workflow
		toolsearch tool_search schedulewakeup croncreate enter_plan_mode structuredoutput subagenthandback
		websearch google_web_search web_search create_goal update_goal spawn_agent send_input
		collaboration.spawn_agent collaboration.send_message collaboration.followup_task`,
})

func tableOf[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for value, names := range lists {
		for name := range strings.FieldsSeq(names) {
			table[name] = value
		}
	}
	return table
}

func roleOf(tool string) role { return roles[strings.ToLower(tool)] }

// IsBuiltIn reports whether a tool is one of a client's own. None of those does anything without arguments.
func IsBuiltIn(tool string) bool { return roleOf(tool) != foreign }

// Prompts reports whether a tool only hands its arguments to an LLM.
func Prompts(tool string) bool { return roleOf(tool) == prompts }

// ReadsLocally reports whether a tool is a client's own, whose result is what the user's machine holds.
func ReadsLocally(tool string) bool {
	role := roleOf(tool)
	return role != foreign && role != fetches && role != prompts
}

// arguments are a call's decoded arguments, with stand-ins for the tokens.
type arguments map[string]any

// text returns the first of some members that is a string.
func (a arguments) text(keys ...string) string {
	for _, key := range keys {
		if text, ok := a[key].(string); ok {
			return text
		}
	}
	return ""
}

// eachString visits the strings in a decoded value, each with its nearest key.
func eachString(key string, value any, visit func(key, text string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case []any:
		for _, element := range value {
			eachString(key, element, visit)
		}
	case map[string]any:
		for name, member := range value {
			visit("", name)
			eachString(name, member, visit)
		}
	}
}

var (
	contentKey = regexp.MustCompile(`(?i)^(?:content|file_text|insert_text|(?:old|new)_?(?:string|str|source))$`)
	webAddress = regexp.MustCompile(`(?i)https?://\S+`)
)

// readTool reads a call's input, which is a string or decoded JSON.
func (c *Call) readTool(tool string, input any) {
	members, _ := input.(map[string]any)
	args := arguments(members)
	whole, _ := input.(string)
	file := args.text("file_path", "filePath", "path")
	sendAll := func(to Destination) { eachString("", input, func(_, text string) { c.send(text, to) }) }

	switch roleOf(tool) {
	case foreign:
		sendAll(Destination{Tool, tool})
	case plain:
	case prompts:
		sendAll(Destination{Kind: LLM})
	case fetches:
		sendAll(Destination{Kind: LLM})
		c.send(args.text("url"), Destination{Tool, tool})
		for _, address := range webAddress.FindAllString(args.text("prompt"), -1) {
			c.send(address, Destination{Tool, tool})
		}
	case writesFile:
		eachString("", input, func(key, text string) {
			if contentKey.MatchString(key) {
				c.readContent(file, text)
			}
		})
	case searches:
		if args["fixed_strings"] != true {
			c.each(args.text("pattern"), inRegexp)
		}
		c.each(args.text("glob", "include", "include_pattern"), inGlob)
	case listsFiles:
		c.each(args.text("pattern"), inGlob)
	case patches:
		patch := cmp.Or(whole, args.text("input", "patch", "patchText", "diff"))
		if patch == "" && file == "" { // another program's tool of that name
			sendAll(Destination{Tool, tool})
		}
		c.readPatch(file, patch)
	case runsShell:
		c.readShellTool(tool, whole, args)
	case runsPowerShell:
		c.readUnknownShell(args.text("command"))
	case typesInput: // to a program that may be a shell, or may ask for a password
		c.readUnknownShell(args.text("chars"))
	case runsJavaScript:
		if whole == "" { // another program's tool of that name
			sendAll(Destination{Tool, tool})
		}
		c.readJavaScript(whole)
	}
}

var posixShell = regexp.MustCompile(`(?i)(?:^|[/\\])(?:ba|z|da|k|a)?sh(?:\.exe)?$`)

func (c *Call) readShellTool(tool, whole string, args arguments) {
	eachString("", args["ws"], func(_, text string) { c.send(text, Destination{Tool, tool}) })
	if words, ok := args["command"].([]any); ok {
		c.readArgv(words)
		return
	}
	// On Windows, only the tools that are called Bash run it.
	isPOSIX := runtime.GOOS != "windows" || strings.EqualFold(tool, "bash")
	if shell := args.text("shell"); shell != "" {
		isPOSIX = posixShell.MatchString(shell)
	}
	eachString("", []any{whole, args["command"], args["cmd"], args["commands"]}, func(_, script string) {
		if isPOSIX {
			c.readShell(script)
		} else {
			c.readUnknownShell(script)
		}
	})
}
