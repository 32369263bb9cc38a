package agents

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Options say how the proxy is started.
type Options struct {
	Proxy string // its path
	// Flags go to every proxy, as pairs of name and value.
	Flags []string
	// WriteBack lists the servers whose tools may receive real values.
	WriteBack []string
	// Variables are those that the proxy needs from the client's environment.
	Variables []string
}

// A Result is a config's new text, and what happened to its servers.
type Result struct {
	Text    []byte
	Changed []string
	// Problems name the servers that were left as they are, and why.
	Problems []string
	// Anonymous names the remote servers that were wrapped with no credential, and may want a sign-in.
	Anonymous []string
}

// An entry is one server of a config file, in either syntax.
type entry interface {
	name() string
	// launch returns the server's command and arguments. The command is "" for a remote server.
	launch() (command string, args []string, err error)
	// setLaunch sets the command, and puts front in place of the first drop arguments.
	// An argument list that ends up empty is removed, unless keepList is set.
	setLaunch(command string, drop int, front []string, keepList bool)
	hasArgs() bool
	// toLocal turns a remote entry into one that starts the proxy, and toRemote undoes that.
	toLocal(proxy string, front []string) error
	toRemote(w proxyArgs) error
	// hasCredentials reports whether a remote entry has a header, or a URL that may hold a key.
	hasCredentials() bool
	// addVariable has the client pass a variable on, and reports whether it did not before.
	addVariable(name string) bool
	// removeVariable undoes that. A table or list that ends up empty is removed, unless keepEmpty is set.
	removeVariable(name string, keepEmpty bool)
}

// A document is a parsed config file. Changes to its entries show in its bytes.
type document interface {
	entries() []entry
	bytes() []byte
}

const bom = "\ufeff"

func parse(path string, data []byte) (document, error) {
	data = bytes.TrimPrefix(data, []byte(bom))
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", path)
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return parseTOML(path, data)
	}
	return parseJSON(path, data)
}

// edit applies change to each server of a file.
func edit(path string, change func(entry) error) (Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Result{}, err
	}
	doc, err := parse(path, data)
	if err != nil {
		return Result{}, err
	}
	if len(doc.entries()) == 0 {
		return Result{}, fmt.Errorf("%s has no MCP servers under %s", path, joinWords(ServersKeys(), "or"))
	}
	var result Result
	for _, e := range doc.entries() {
		before := doc.bytes()
		if err := change(e); err != nil {
			result.Problems = append(result.Problems, fmt.Sprintf("%s: %v", e.name(), err))
		} else if !bytes.Equal(before, doc.bytes()) {
			result.Changed = append(result.Changed, e.name())
		}
	}
	result.Text = doc.bytes()
	if _, err := parse(path, result.Text); err != nil {
		return Result{}, fmt.Errorf("%s is laid out in a way that cannot be edited safely; nothing was changed", path)
	}
	if bytes.HasPrefix(data, []byte(bom)) {
		result.Text = append([]byte(bom), result.Text...)
	}
	return result, nil
}

// Wrap returns a file's text with its servers behind the proxy. A server that
// is there already keeps its flags, except those given again.
func Wrap(path string, opts Options) (Result, error) {
	var names, anonymous []string
	result, err := edit(path, func(e entry) error {
		names = append(names, e.name())
		command, _, _ := e.launch()
		isAnonymous := command == "" && !e.hasCredentials()
		if err := wrap(e, opts); err != nil {
			return err
		}
		if isAnonymous {
			anonymous = append(anonymous, e.name())
		}
		if withholdsVariables(path) {
			passVariables(e, opts.Variables)
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	result.Anonymous = anonymous
	for _, name := range opts.WriteBack {
		if !slices.Contains(names, name) {
			return Result{}, fmt.Errorf("--write-back: %s has no server %q", path, name)
		}
	}
	return result, nil
}

// hasArgumentsIn reports whether a command is a whole command line, which some clients split.
func hasArgumentsIn(command string) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(command), " ")
	_, err := os.Stat(command)
	return rest != "" && err != nil && (!strings.ContainsAny(program, `/\$`) || strings.Contains(command, " -"))
}

func wrap(e entry, opts Options) error {
	command, args, err := e.launch()
	if err != nil || isOwnServer(command, args) {
		return err
	}
	if e.name() == "" || strings.Contains(e.name(), "*") {
		return errors.New("its name cannot be a prefix for tools; rename it")
	}
	flags := slices.Clone(opts.Flags)
	if slices.Contains(opts.WriteBack, e.name()) {
		flags = append(flags, writeBackFlag)
	}
	if w, ok := parseProxyArgs(command, args); ok {
		if merged := w.merge(flags); !slices.Equal(merged, w.flags) {
			e.setLaunch(command, len(w.flags), merged, true)
		}
		return nil
	}
	front := append([]string{"--server", e.name()}, flags...)
	if command == "" {
		return e.toLocal(opts.Proxy, front)
	}
	if hasArgumentsIn(command) {
		return errors.New("its command has arguments in it; move them to args")
	}
	if e.hasArgs() && len(args) == 0 {
		front = append(front, "--"+NoteFlag, "args")
	}
	e.setLaunch(opts.Proxy, 0, append(front, "--", command), true)
	return nil
}

// Unwrap is the inverse of [Wrap].
func Unwrap(path string) (Result, error) {
	return edit(path, func(e entry) error {
		command, args, _ := e.launch() // an entry that cannot be read is not one of ours
		w, ok := parseProxyArgs(command, args)
		if !ok {
			return nil
		}
		if w.value("--listen") != "" {
			return errors.New("it was not written by wrap")
		}
		for _, variable := range slices.Backward(w.values(passedFlag)) {
			e.removeVariable(variable, len(w.command) == 0) // toRemote knows which a remote entry had
		}
		if len(w.command) == 0 {
			return e.toRemote(w)
		}
		e.setLaunch(w.command[0], len(w.flags)+2, nil, w.noted("args"))
		return nil
	})
}

// Unwrapped lists the servers that a client reaches without the proxy.
func Unwrapped(path string) (names []string, _ error) {
	_, err := edit(path, func(e entry) error {
		command, args, _ := e.launch()
		if _, ok := parseProxyArgs(command, args); !ok && !isOwnServer(command, args) {
			names = append(names, e.name())
		}
		return nil
	})
	return names, err
}

// WithoutSession lists the wrapped servers that name no session, and so use "default".
func WithoutSession(path string) (names []string, _ error) {
	_, err := edit(path, func(e entry) error {
		command, args, _ := e.launch()
		if w, ok := parseProxyArgs(command, args); ok && w.value("--session") == "" {
			names = append(names, e.name())
		}
		return nil
	})
	return names, err
}
