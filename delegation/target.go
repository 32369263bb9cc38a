package delegation

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/ohler55/ojg/jp"

	"github.com/redactkit/redactkit/internal/rawjson"
)

const (
	maxPathBytes = 512
	maxArgDepth  = 32
)

// A toolRule says where a tool's arguments name its targets. With no paths, the tool is not checked.
type toolRule struct {
	paths []jp.Expr
	// ownWork is set for a tool that can also plan the caller's own work, by
	// naming the caller or nobody.
	ownWork bool
}

// builtinRule takes a name in lower case. Hosts differ on what they call the
// target, so each usual name is checked.
func builtinRule(tool string) (rule toolRule) {
	switch tool {
	case "tasks_create", "tasks_update", "create_task", "schedule_task":
		rule.ownWork = true
	case "send_to_agent", "spawn_agent":
	default:
		return rule
	}
	for _, key := range []string{"agent_id", "agent", "assigned_to"} {
		rule.paths = append(rule.paths, jp.C(key))
		if tool == "create_task" {
			rule.paths = append(rule.paths, jp.C("steps").W().C(key))
		}
	}
	return rule
}

func compileTool(tool, path string) (toolRule, error) {
	if strings.TrimSpace(tool) != tool || tool == "" || strings.Contains(tool, "*") {
		return toolRule{}, errors.New("a tool is named in full, as tool or server.tool")
	}
	if path == "" {
		return toolRule{}, nil
	}
	invalid := errors.New("a path is $ followed by .key, ..key, ['key'] or [*], and names at least one key")
	if len(path) > maxPathBytes {
		return toolRule{}, invalid
	}
	parsed, err := jp.ParseString(strings.TrimSpace(path))
	if err != nil {
		return toolRule{}, invalid
	}
	var steps jp.Expr
	for _, step := range parsed {
		switch step.(type) {
		case jp.Root, jp.Bracket:
		case jp.Child, jp.Wildcard, jp.Descent:
			steps = append(steps, step)
		default:
			return toolRule{}, invalid
		}
	}
	if !slices.ContainsFunc(steps, is[jp.Child]) {
		return toolRule{}, invalid
	}
	ownWork := builtinRule(strings.ToLower(tool[strings.LastIndexByte(tool, '.')+1:])).ownWork
	return toolRule{[]jp.Expr{steps}, ownWork}, nil
}

// targets returns every id that the tool might take for a target. It reports
// false for arguments that two readers might understand differently.
func (r toolRule) targets(args []byte) ([]string, bool) {
	args = bytes.TrimSpace(args)
	if len(args) == 0 || string(args) == "null" {
		return nil, true
	}
	var s search
	ok := args[0] == '{' && s.visit(args, r.paths, 0)
	return s.found, ok
}

// A search collects the strings at the ends of some paths.
type search struct{ found []string }

// visit follows all the paths at once, so that a value is read once for each level above it.
func (s *search) visit(value []byte, paths []jp.Expr, depth int) bool {
	if len(paths) == 0 {
		return true
	}
	if depth > maxArgDepth {
		return false
	}
	isTarget := slices.ContainsFunc(paths, func(path jp.Expr) bool { return !slices.ContainsFunc(path, is[jp.Child]) })
	switch value[0] {
	case '{':
		members, err := rawjson.Parse(value)
		for _, m := range members {
			if !s.visit(m.Value, advance(paths, m.Key, false), depth+1) {
				return false
			}
		}
		return err == nil && !isTarget
	case '[':
		elements, ok := rawjson.Elements(value)
		inner := advance(paths, "", true)
		for _, element := range elements {
			ok = ok && s.visit(element, inner, depth+1)
		}
		return ok
	case '"':
		text := strings.TrimSpace(rawjson.Text(value))
		if isTarget && text != "" {
			s.found = append(s.found, text)
		} else if strings.Contains(text, "{") && (text[0] == '{' || text[0] == '[') {
			// Some tools take their steps as JSON in a string.
			return s.visit([]byte(text), paths, depth+1)
		}
		return true
	}
	return !isTarget || value[0] == 'n'
}

// advance returns what is left of each path inside a member or an element. A
// list stands for its elements wherever one value is due.
func advance(paths []jp.Expr, key string, element bool) (next []jp.Expr) {
	add := func(path jp.Expr) {
		for _, old := range next {
			if len(old) == len(path) && (len(path) == 0 || &old[0] == &path[0]) {
				return
			}
		}
		next = append(next, path)
	}
	for _, path := range paths {
		for len(path) > 0 && is[jp.Descent](path[0]) {
			add(path)
			path = path[1:]
		}
		if len(path) == 0 {
			add(path)
			continue
		}
		switch name, isChild := path[0].(jp.Child); {
		case !isChild:
			add(path[1:])
			if !element { // an object where a list is due may be its one element
				for _, rest := range advance([]jp.Expr{path[1:]}, key, false) {
					add(rest)
				}
			}
		case element:
			add(path)
		case sameKey(string(name), key):
			add(path[1:])
		}
	}
	return next
}

func is[T jp.Frag](step jp.Frag) bool {
	_, ok := step.(T)
	return ok
}

// sameKey errs towards yes, since servers take agentId or AGENT_ID for agent_id.
func sameKey(a, b string) bool {
	letters := func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}
	return strings.EqualFold(strings.Map(letters, a), strings.Map(letters, b))
}
