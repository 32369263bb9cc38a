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
	headerFlag    = "--header"
	// optionalHeaderFlag adds a header only if its variable is set.
	optionalHeaderFlag = "--optional-header"
	envReference       = "secret://env/"
	// What a remote entry's URL, headers and OAuth client secret are called in the proxy's environment.
	urlVariable          = "REDACTKIT_URL"
	headerVariable       = "REDACTKIT_HEADER_"
	clientSecretVariable = "REDACTKIT_OAUTH_SECRET"
)

func program(command string) string {
	return strings.TrimSuffix(command[strings.LastIndexAny(command, `/\`)+1:], ".exe")
}

func isOwnServer(command string, args []string) bool {
	return program(command) == "redactkit" && slices.Contains(args, "mcp-server")
}

// proxyArgs are the arguments of a wrapped entry: the proxy's flags, then perhaps -- and a command.
type proxyArgs struct{ flags, command []string }

// parseProxyArgs reports whether a command starts redactkit's proxy. Other
// projects have an mcp-proxy too, so it goes by the flags as well as the name.
func parseProxyArgs(command string, args []string) (w proxyArgs, ok bool) {
	w.flags = args
	if end := slices.Index(args, "--"); end >= 0 {
		w.flags = args[:end]
		w.command = args[end+1:]
	}
	isForeign := slices.Contains(w.flags, "--port") || slices.Contains(w.flags, "--transport")
	hasUpstream := len(w.command) > 0 || w.value("--url") != ""
	return w, program(command) == "mcp-proxy" && !isForeign && w.value("--server") != "" && hasUpstream
}

func (w proxyArgs) values(flag string) (values []string) {
	for i := 0; i+1 < len(w.flags); i++ {
		if w.flags[i] == flag {
			values = append(values, w.flags[i+1])
		}
	}
	return values
}

// value returns a flag's first value, or "".
func (w proxyArgs) value(flag string) string { return append(w.values(flag), "")[0] }

func (w proxyArgs) noted(word string) bool { return slices.Contains(w.notes(), word) }
func (w proxyArgs) notes() []string        { return strings.Split(w.value("--"+NoteFlag), ",") }

// merge returns the flags, with each given one in place of the old ones of that name.
func (w proxyArgs) merge(given []string) []string {
	merged := slices.Clone(w.flags)
	fresh := proxyArgs{flags: given}
	for i := 0; i < len(given); i += 2 {
		flag := given[i]
		if flag == writeBackFlag && !slices.Contains(merged, flag) {
			merged = append(merged, flag)
		}
		if flag == writeBackFlag || slices.Equal(fresh.values(flag), proxyArgs{flags: merged}.values(flag)) {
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
	if err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return true
	}
	return keyLike.MatchString(u.Path) || strings.ContainsAny(address, "${")
}
