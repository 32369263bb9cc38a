package agents

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// NoteFlag carries, among the proxy's arguments, what unwrapping could not
// otherwise know: which keys the entry had.
const NoteFlag = "was"

const (
	writeBackFlag = "--write-back"
	envReference  = "secret://env/"
	// What a remote entry's URL and headers are called in the proxy's environment.
	urlVariable    = "REDACTKIT_URL"
	headerVariable = "REDACTKIT_HEADER_"
)

func program(command string) string {
	return strings.TrimSuffix(command[strings.LastIndexAny(command, `/\`)+1:], ".exe")
}

func isOwnServer(command string, args []string) bool {
	return program(command) == "redactkit" && slices.Contains(args, "mcp-server")
}

// A wrapped entry's arguments are the proxy's flags, then perhaps -- and a command.
type wrapped struct{ flags, command []string }

// unpack tells our proxy from other programs of the same name by its flags.
func unpack(command string, args []string) (w wrapped, ok bool) {
	w.flags = args
	if end := slices.Index(args, "--"); end >= 0 {
		w.flags, w.command = args[:end], args[end+1:]
	}
	foreign := slices.ContainsFunc(w.flags, func(flag string) bool { return flag == "--port" || flag == "--transport" })
	return w, program(command) == "mcp-proxy" && !foreign && w.value("--server") != "" && (len(w.command) > 0 || w.value("--url") != "")
}

func (w wrapped) values(flag string) (values []string) {
	for i := 0; i+1 < len(w.flags); i++ {
		if w.flags[i] == flag {
			values = append(values, w.flags[i+1])
		}
	}
	return values
}

func (w wrapped) value(flag string) string { return append(w.values(flag), "")[0] }

func (w wrapped) noted(word string) bool { return slices.Contains(w.notes(), word) }
func (w wrapped) notes() []string        { return strings.Split(w.value("--"+NoteFlag), ",") }

// merge returns the flags with the given ones in place of their namesakes.
func (w wrapped) merge(given []string) []string {
	merged := slices.Clone(w.flags)
	fresh := wrapped{flags: given}
	for i := 0; i < len(given); i += 2 {
		flag := given[i]
		if flag == writeBackFlag && !slices.Contains(merged, flag) {
			merged = append(merged, flag)
		}
		if flag == writeBackFlag || slices.Equal(fresh.values(flag), wrapped{flags: merged}.values(flag)) {
			continue
		}
		for at := slices.Index(merged, flag); at >= 0; at = slices.Index(merged, flag) {
			merged = slices.Delete(merged, at, min(at+2, len(merged)))
		}
		for _, value := range fresh.values(flag) {
			merged = append(merged, flag, value)
		}
	}
	return merged
}

var keyLike = regexp.MustCompile(`[$%{=]|[\w-]{16,}`)

// mayHoldSecret keeps out of the arguments, which other users can see, a URL
// with a login, a query, a placeholder or a long path segment.
func mayHoldSecret(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" || keyLike.MatchString(u.Path) || strings.ContainsAny(address, "${")
}
