package agents

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

func (e jsonEntry) urlKey() string {
	for _, key := range slices.Concat(e.codec.urlKeys, []string{"url"}) {
		if text(e.get(key)) != "" {
			return key
		}
	}
	return ""
}

// isAbsentOrObject reports whether the entry lacks a key, or has an object there.
func (e jsonEntry) isAbsentOrObject(key string) bool {
	return e.get(key) == nil || e.get(key).Value.Kind() == '{'
}

// proxiedTypes are the values of "type" that name a transport which the proxy speaks.
var proxiedTypes = []string{"", "http", "streamable-http", "streamableHttp", "sse", "remote"}

// isOpencodes reports whether the entry has opencode's names for its parts.
func (e jsonEntry) isOpencodes() bool {
	return text(e.get("type")) == "remote" || e.commandList() != nil
}

func (e jsonEntry) envKey() string {
	if e.isOpencodes() {
		return "environment"
	}
	return "env"
}

// isSwitchedOff recognises "oauth": false and "oauth": {"enabled": false}.
func isSwitchedOff(setting *hujson.Value) bool {
	if enabled := asObject(setting).get("enabled"); enabled != nil {
		setting = enabled
	}
	return setting.Value.Kind() == 'f'
}

// isRemoteAddress is false for a WebSocket, a Unix socket and a named pipe. A placeholder may be anything.
func isRemoteAddress(address string) bool {
	return strings.HasPrefix(strings.ToLower(address), "http") || strings.ContainsAny(address[:1], "${%")
}

// mayBeEmpty matches a header's value that is a variable with an empty default, which a client then leaves out.
var mayBeEmpty = regexp.MustCompile(`^\$\{\w+:-\}$`)

func (e jsonEntry) hasCredentials() bool {
	return len(asObject(e.get("headers")).Members) > 0 || mayHoldSecret(text(e.get(e.urlKey())))
}

// checkRemote says why a remote entry cannot be wrapped, if it cannot.
func (e jsonEntry) checkRemote() error {
	headers := asObject(e.get("headers"))
	switch {
	case e.urlKey() == "":
		return errors.New("it has neither a command nor a URL")
	case !slices.Contains(proxiedTypes, text(e.get("type"))), !isRemoteAddress(text(e.get(e.urlKey()))):
		return errors.New("the proxy speaks HTTP and SSE, and not this entry's transport")
	case e.hasArgs(), e.get("command") != nil, e.urlKey() != "url" && e.get("url") != nil:
		return errors.New("it mixes the keys of several kinds of server")
	case !e.isAbsentOrObject("headers"), !e.isAbsentOrObject(e.envKey()),
		slices.ContainsFunc(headers.Members, func(m hujson.ObjectMember) bool { return text(&m.Value) == "" }):
		return errors.New("its headers or env are not an object of strings")
	}
	return nil
}

// signIn reads the entry's OAuth settings. They stay in the entry, where a client ignores them beside a command.
func (e jsonEntry) signIn() (signIn, error) {
	settings := map[string]any{}
	for _, key := range e.codec.signInKeys {
		setting := e.get(key)
		if setting == nil || isSwitchedOff(setting) {
			continue
		}
		root, err := JSON.Decode(`{"setting":` + string(hujson.Value{Value: setting.Value}.Pack()) + "}")
		if err != nil {
			return signIn{}, errSignIn(key)
		}
		settings[key] = root["setting"]
	}
	hasAuthorization := slices.ContainsFunc(asObject(e.get("headers")).Members, func(m hujson.ObjectMember) bool {
		return isAuthorization(text(&m.Name))
	})
	return e.codec.readSignIn(settings, hasAuthorization)
}

// toLocal renames keys where it can, so that their comments and places stay:
// the URL's key becomes command, and headers becomes env.
func (e jsonEntry) toLocal(proxy string, front []string) error {
	if err := e.checkRemote(); err != nil {
		return err
	}
	signIn, err := e.signIn()
	if err != nil {
		return err
	}
	urlKey := e.urlKey()
	envKey := e.envKey()
	isOpencodes := e.isOpencodes()
	notes := []string{urlKey}
	for _, key := range []string{"headers", envKey} {
		if e.get(key) != nil {
			notes = append(notes, key)
		}
	}
	if kind := e.get("type"); isString(kind) {
		notes = append(notes, "type="+text(kind))
		kind.Value = literal("stdio")
		if isOpencodes {
			kind.Value = literal("local")
		}
	}
	var secrets []hujson.ObjectMember
	address := text(e.get(urlKey))
	if mayHoldSecret(address) {
		address = envReference + urlVariable
		secrets = append(secrets, newMember(urlVariable, e.get(urlKey).Value))
	}
	if signIn.clientSecret != "" {
		secrets = append(secrets, newMember(clientSecretVariable, literal(signIn.clientSecret)))
	}
	front = slices.Concat(front, []string{"--url", address}, signIn.flags())
	headers := asObject(e.get("headers"))
	for i := range headers.Members {
		name := &headers.Members[i].Name
		variable := fmt.Sprint(headerVariable, i+1)
		flag := headerFlag
		if mayBeEmpty.MatchString(text(&headers.Members[i].Value)) {
			flag = optionalHeaderFlag
		}
		front = append(front, flag, text(name)+"="+envReference+variable)
		name.Value = literal(variable)
	}
	switch {
	case e.get("headers") != nil && e.get(envKey) != nil:
		secrets = append(secrets, headers.Members...)
		e.remove("headers")
	case e.get("headers") != nil:
		e.rename("headers", envKey)
	case e.get(envKey) == nil && secrets != nil:
		e.insertAfter(urlKey, envKey, &hujson.Object{})
	}
	env := asObject(e.get(envKey))
	if len(secrets) > 0 && len(env.Members) > 0 && secrets[0].Name.BeforeExtra == nil {
		secrets[0].Name.BeforeExtra = indent(env.Members[0].Name.BeforeExtra)
	}
	env.Members = append(secrets, env.Members...)
	e.rename(urlKey, "command")
	if isOpencodes {
		e.get("command").Value = &hujson.Array{Elements: []hujson.Value{{Value: literal(proxy)}}}
	}
	e.setLaunch(proxy, 0, append(front, "--"+NoteFlag, strings.Join(notes, ",")), true)
	return nil
}

func (e jsonEntry) toRemote(w proxyArgs) error {
	envKey := e.envKey()
	env := asObject(e.get(envKey))
	address := hujson.ValueTrimmed(literal(w.value("--url")))
	variables := map[string]string{}
	for _, header := range slices.Concat(w.values(headerFlag), w.values(optionalHeaderFlag)) {
		name, variable, _ := strings.Cut(header, "="+envReference)
		variables[variable] = name
		if env.get(variable) == nil {
			return errors.New("one of its headers is not in its env, so it was not written by wrap")
		}
	}
	inEnv := w.value("--url") == envReference+urlVariable
	if w.notes()[0] == "" || inEnv && env.get(urlVariable) == nil {
		return errors.New("it was not written by wrap")
	}
	if inEnv {
		address = env.get(urlVariable).Value
		env.remove(urlVariable)
	}
	if env.get(clientSecretVariable) != nil {
		env.remove(clientSecretVariable)
	}
	headers := &hujson.Object{}
	env.Members = slices.DeleteFunc(env.Members, func(m hujson.ObjectMember) bool {
		name, isHeader := variables[text(&m.Name)]
		if isHeader {
			m.Name.Value = literal(name)
			headers.Members = append(headers.Members, m)
		}
		return isHeader
	})
	switch keepEnv := w.noted(envKey) || len(env.Members) > 0; {
	case e.get(envKey) == nil:
	case w.noted("headers") && keepEnv:
		e.insertAfter("command", "headers", headers)
	case w.noted("headers"):
		env.Members = headers.Members
		e.rename(envKey, "headers")
	case !keepEnv:
		e.remove(envKey)
	}
	for _, note := range w.notes() {
		if kind, ok := strings.CutPrefix(note, "type="); ok && e.get("type") != nil {
			e.get("type").Value = literal(kind)
		}
	}
	if e.hasArgs() {
		e.remove("args")
	}
	e.get("command").Value = address
	e.rename("command", w.notes()[0])
	return nil
}
