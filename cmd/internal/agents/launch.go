package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Launch is a command that is about to start, and is being pointed at a gateway.
type Launch struct {
	// Args is the command line, and Env its environment.
	Args []string
	Env  map[string]string
	// Dir is the working folder.
	Dir string
	// Serve returns the address at which the gateway serves an upstream.
	Serve func(Upstream) string
	// Shared has the variables that the command's wrapped MCP servers must get.
	Shared map[string]string

	// HasAddressInArgs is set if the gateway's address had to go in Args, which other users can see.
	HasAddressInArgs bool

	// program is the index in Args of the agent's own name.
	program int
}

// An Upstream is where an agent would have sent its requests.
type Upstream struct {
	// BaseURL is "" for each provider's own host.
	BaseURL string
	// Dialects names the APIs that it serves.
	Dialects []string
	// Headers names those that the user has told the agent to send.
	Headers []string
	// ChatGPTURL, if set, serves the requests that are made under a ChatGPT subscription.
	ChatGPTURL string
}

// launchers start the program that their arguments name.
var launchers = strings.Fields(`npx bunx pnpx npm pnpm yarn bun node env nice time timeout nohup caffeinate mise`)

// Point changes the command so that its requests go to the gateway. An error says what
// would send them past it. It changes no file of the agent's.
func (l *Launch) Point() error {
	// A proxy of the user's would see the requests before they are masked.
	exempt := l.first("NO_PROXY", "no_proxy")
	if exempt != "*" {
		exempt = strings.TrimPrefix(exempt+",127.0.0.1", ",")
	}
	l.Env["NO_PROXY"] = exempt
	l.Env["no_proxy"] = exempt

	for i, arg := range l.Args {
		if agent := startedBy(arg); agent != nil {
			l.program = i
			if err := agent.point(l); err != nil {
				return fmt.Errorf("%s was not started: %w", agent.Name, err)
			}
			return nil
		}
		if !slices.Contains(launchers, commandName(l.Args[0])) {
			break
		}
	}
	l.pointAnyProgram()
	return nil
}

func startedBy(arg string) *Agent {
	at := slices.IndexFunc(All, func(agent *Agent) bool { return slices.Contains(agent.Commands, commandName(arg)) })
	if at < 0 {
		return nil
	}
	return All[at]
}

// commandName returns "codex" for /usr/bin/codex, codex.cmd and @openai/codex@latest.
func commandName(arg string) string {
	name := strings.ToLower(arg[strings.LastIndexAny(arg, `/\`)+1:])
	name, _, _ = strings.Cut(name, "@")
	name, _, _ = strings.Cut(name, ".")
	return name
}

// pointAnyProgram sets the variables that the providers' SDKs read.
func (l *Launch) pointAnyProgram() {
	l.pointAnthropic(l.Env)
	openAI := l.Serve(Upstream{BaseURL: l.first("OPENAI_BASE_URL", "OPENAI_API_BASE"), Dialects: []string{"openai"}})
	l.Env["OPENAI_BASE_URL"] = openAI + "/v1"
	l.Env["OPENAI_API_BASE"] = openAI + "/v1"
	l.pointGoogle(l.Env)
}

// first returns the first of some variables that is not empty.
func (l *Launch) first(names ...string) string {
	for _, name := range names {
		if l.Env[name] != "" {
			return l.Env[name]
		}
	}
	return ""
}

func (l *Launch) home() string { return l.first("HOME", "USERPROFILE") }

// ownArgs returns the agent's arguments, up to any --.
func (l *Launch) ownArgs() []string {
	args := l.Args[l.program+1:]
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// flagValues returns the values of a flag, under any of its names.
func (l *Launch) flagValues(names ...string) (values []string) {
	args := l.ownArgs()
	for i, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case hasValue:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

// refuseFlags fails if the command has one of some flags, or starts with one of some subcommands.
func (l *Launch) refuseFlags(words string) error {
	for i, arg := range l.ownArgs() {
		name, _, _ := strings.Cut(arg, "=")
		if slices.Contains(strings.Fields(words), name) && (i == 0 || strings.HasPrefix(name, "-")) {
			return errBypass(name, "leave it out")
		}
	}
	return nil
}

func errBypass(setting, remedy string) error {
	return fmt.Errorf("%s would send its requests past the gateway, unmasked; %s", setting, remedy)
}

// foldersUp returns the working folder and those above it, outermost first.
func (l *Launch) foldersUp() []string {
	folders := []string{l.Dir}
	for dir := l.Dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}

// settings are a decoded config file, or a table in one.
type settings map[string]any

// readSettings returns nil for a file that is not there.
func readSettings(syntax Syntax, path string) (settings, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || path == "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeSettings(syntax, path, string(text))
}

func decodeSettings(syntax Syntax, name, text string) (settings, error) {
	root, err := syntax.Decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s does not parse, so where it sends requests cannot be told", name)
	}
	return root, nil
}

// readLayers merges files, of which the later win.
func readLayers(syntax Syntax, paths ...string) (settings, error) {
	merged := settings{}
	for _, path := range paths {
		layer, err := readSettings(syntax, path)
		if err != nil {
			return nil, err
		}
		merged.merge(layer)
	}
	return merged, nil
}

func (s settings) merge(over settings) {
	for key, value := range over {
		if s.table(key) != nil && over.table(key) != nil {
			s.table(key).merge(over.table(key))
		} else {
			s[key] = value
		}
	}
}

// table follows keys through tables, and returns nil if one is missing.
func (s settings) table(path ...string) settings {
	for _, key := range path {
		s, _ = s[key].(map[string]any)
	}
	return s
}

func (s settings) text(key string) string {
	text, _ := s[key].(string)
	return text
}

// set makes the tables on a path, and gives its last key a value.
func (s settings) set(value any, path ...string) {
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}
	s.merge(settings{path[0]: value})
}

// headerNames reads a list such as "X-Team: a, X-Site: b", whose entries end at one of some separators.
func headerNames(list, separators string) (names []string) {
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if name, _, ok := strings.Cut(entry, ":"); ok {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}
