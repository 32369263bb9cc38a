package agents

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Codex refuses a remote entry's keys beside a command, so they are kept as
// comments, marked with the server's name, and ours are added below the URL.
var remoteKeys = []string{"url", "bearer_token_env_var", "http_headers", "env_http_headers"}

func (e tomlEntry) marker() string { return "#unwrap " + quote(e.key) + "# " }

// stringTable returns a TOML table of strings. A missing value counts as an empty one.
func stringTable(value any) (map[string]string, bool) {
	members, isTable := value.(map[string]any)
	texts := map[string]string{}
	for key, v := range members {
		s, isString := v.(string)
		if !isString {
			return nil, false
		}
		texts[key] = s
	}
	return texts, isTable || value == nil
}

func quoteList(list []string) string {
	quoted := make([]string, len(list))
	for i, s := range list {
		quoted[i] = quote(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (e tomlEntry) hasCredentials() bool {
	table := e.table()
	address, _ := table["url"].(string)
	has := func(key string) bool { return table[key] != nil }
	return mayHoldSecret(address) || slices.ContainsFunc(remoteKeys[1:], has)
}

// localMembers returns what stands in for the remote keys.
func (e tomlEntry) localMembers(proxy string, front []string) ([]string, error) {
	table := e.table()
	address, _ := table["url"].(string)
	fixed, okFixed := stringTable(table["http_headers"])
	fromEnv, okFromEnv := stringTable(table["env_http_headers"])
	has := func(key string) bool { return table[key] != nil }
	switch {
	case address == "":
		return nil, errors.New("it has neither a command nor a URL")
	case !okFixed || !okFromEnv || has("env") || has("env_vars") || has("args") || has("bearer_token"):
		return nil, errors.New("it mixes the keys of several kinds of server")
	}
	settings := maps.Clone(table)
	maps.DeleteFunc(settings, func(key string, _ any) bool { return !slices.Contains(e.codec.signInKeys, key) })
	headers := slices.AppendSeq(slices.Collect(maps.Keys(fixed)), maps.Keys(fromEnv))
	signIn, err := e.codec.readSignIn(settings, has("bearer_token_env_var") || slices.ContainsFunc(headers, isAuthorization))
	if err != nil {
		return nil, err
	}
	var env, passed []string
	if signIn.clientSecret != "" {
		env = append(env, clientSecretVariable+" = "+quote(signIn.clientSecret))
	}
	if mayHoldSecret(address) {
		env = append(env, urlVariable+" = "+quote(address))
		address = envReference + urlVariable
	}
	front = slices.Concat(front, []string{"--url", address}, signIn.flags())
	if variable, _ := table["bearer_token_env_var"].(string); variable != "" {
		front = append(front, "--bearer", envReference+variable)
		passed = append(passed, variable)
	}
	for i, name := range slices.Sorted(maps.Keys(fixed)) {
		variable := fmt.Sprint(headerVariable, i+1)
		front = append(front, headerFlag, name+"="+envReference+variable)
		env = append(env, variable+" = "+quote(fixed[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(fromEnv)) {
		front = append(front, optionalHeaderFlag, name+"="+envReference+fromEnv[name])
		passed = append(passed, fromEnv[name])
	}
	members := []string{"command = " + quote(proxy), "args = " + quoteList(front)}
	if env != nil {
		members = append(members, "env = { "+strings.Join(env, ", ")+" }")
	}
	if passed != nil {
		members = append(members, "env_vars = "+quoteList(passed))
	}
	return members, nil
}

func (e tomlEntry) toLocal(proxy string, front []string) error {
	members, err := e.localMembers(proxy, front)
	if err != nil {
		return err
	}
	at, _ := e.statement("url")
	if at.inline {
		return errors.New("it is an inline table; write it as [" + e.serversKey + ".NAME]")
	}
	prefix := e.newline() + string(e.text[e.lineStart(at.start):at.lastKey.start])
	e.splice(e.lineEnd(at.end), e.lineEnd(at.end), prefix+strings.Join(members, prefix))
	for _, s := range slices.Backward(e.statements()) {
		isRemoteKey := slices.Contains(remoteKeys, s.path[0]) || slices.Contains(e.codec.signInKeys, s.path[0])
		if isRemoteKey && !s.inline {
			start := e.lineStart(s.start)
			e.splice(start, s.end, e.marker()+strings.ReplaceAll(string(e.text[start:s.end]), "\n", "\n"+e.marker()))
		}
	}
	return nil
}

func (e tomlEntry) toRemote(proxyArgs) error {
	marked := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(e.marker()))
	if !marked.Match(e.text) {
		return errors.New("the #unwrap comments that held its URL are gone")
	}
	for _, s := range slices.Backward(e.statements()) {
		if slices.Contains([]string{"command", "args", "env", "env_vars"}, s.path[0]) && !s.inline {
			e.removeMember(s)
		}
	}
	e.text = marked.ReplaceAll(e.text, nil)
	return nil
}
