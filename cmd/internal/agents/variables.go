package agents

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Codex and Gemini CLI keep most variables, and every one that looks secret, from a server
// unless its entry names them. The proxy needs those that redactkit's config refers to.

// passedFlag lists, among the proxy's arguments, the variables that wrap has added to an entry.
const passedFlag = "--" + PassedFlag

// PassedFlag is that flag's name. The proxy ignores it.
const PassedFlag = "passed"

// passVariables names in an entry those of some variables that it lacks.
func passVariables(e entry, variables []string) {
	command, args, _ := e.launch()
	w, ok := parseProxyArgs(command, args)
	if !ok {
		return
	}
	var flags []string
	for _, variable := range variables {
		if e.addVariable(variable) {
			flags = append(flags, passedFlag, variable)
		}
	}
	if flags != nil {
		e.setLaunch(command, len(w.flags), slices.Concat(w.flags, flags), true)
	}
}

func (e jsonEntry) addVariable(name string) bool {
	if !e.isAbsentOrObject("env") || asObject(e.get("env")).get(name) != nil {
		return false
	}
	if e.get("env") == nil {
		e.insertAfter("command", "env", &hujson.Object{})
	}
	env := asObject(e.get("env"))
	if len(env.Members) > 0 {
		env.insertAfter(text(&env.Members[len(env.Members)-1].Name), name, literal("$"+name))
		return true
	}
	env.Members = []hujson.ObjectMember{newMember(name, literal("$"+name))}
	return true
}

func (e jsonEntry) removeVariable(name string, keepEmpty bool) {
	env := asObject(e.get("env"))
	if env.get(name) == nil {
		return
	}
	env.remove(name)
	if len(env.Members) == 0 && !keepEmpty {
		e.remove("env")
	}
}

func (e tomlEntry) addVariable(name string) bool {
	names, _ := e.table()["env_vars"].([]any)
	env, _ := e.table()["env"].(map[string]any)
	if slices.Contains(names, any(name)) || env[name] != nil {
		return false
	}
	list, hasList := e.statement("env_vars")
	switch {
	case !hasList:
		e.addMember("env_vars = [" + quote(name) + "]")
	case len(names) == 0:
		e.splice(list.value.start, list.value.end, "["+quote(name)+"]")
	default:
		e.splice(list.value.start+1, list.value.start+1, quote(name)+", ")
	}
	return true
}

func (e tomlEntry) removeVariable(name string, keepEmpty bool) {
	list, hasList := e.statement("env_vars")
	if !hasList {
		return
	}
	spelled := string(e.text[list.value.start:list.value.end])
	if spelled == "["+quote(name)+"]" && !keepEmpty {
		e.removeMember(list)
		return
	}
	e.splice(list.value.start, list.value.end, strings.Replace(spelled, quote(name)+", ", "", 1))
}
