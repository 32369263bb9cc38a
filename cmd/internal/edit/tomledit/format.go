package tomledit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// quote uses JSON's escapes, which are all TOML's too.
func quote(s string) string {
	return strings.ReplaceAll(string(rawjson.Quote(s)), "\x7f", `\u007f`)
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func formatKey(key tomlfile.Key) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

func formatMember(key tomlfile.Key, value any) string {
	return formatKey(key) + " = " + formatValue(value)
}

// formatValue writes a parsed value on one line.
func formatValue(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		// A pattern or a Windows path reads better in the library's single quotes.
		if !strings.Contains(v, `\`) {
			return quote(v)
		}
	case []any:
		for _, element := range v {
			parts = append(parts, formatValue(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case table:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, formatMember(tomlfile.Key{name}, v[name]))
		}
		if parts == nil {
			return "{}"
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	line, _ := toml.Marshal(table{"v": value}) // what was parsed can be written
	return strings.TrimSpace(strings.TrimPrefix(string(line), "v = "))
}

// formatLines writes a list with a line for each element. One that had a line
// to itself in the old text keeps that line, and the comments above it.
func formatLines(list []any, old string) string {
	lines := strings.Split(old, "\n")
	opening := "["
	if isComment(lines[0][1:]) {
		opening = lines[0]
	}
	closing := "]"
	if last := lines[len(lines)-1]; strings.TrimSpace(last) == "]" {
		closing = last
	}
	indent := "  "
	comments := ""              // the comment lines since the last element
	kept := map[string]string{} // the old lines, by their formatted element
	for _, line := range lines[1 : len(lines)-1] {
		if isComment(line) {
			comments += line + "\n"
		} else if element, withComma, ok := loneElement(line); ok {
			kept[element] = comments + withComma + "\n"
			comments = ""
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
	}
	var out strings.Builder
	for _, element := range list {
		line, ok := kept[formatValue(element)]
		if !ok {
			line = indent + formatValue(element) + ",\n"
		}
		out.WriteString(line)
	}
	return opening + "\n" + out.String() + comments + closing
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// loneElement parses a line of a list that holds exactly one element. It returns the element as
// formatValue writes it, and the line with a comma after the element.
func loneElement(line string) (element, withComma string, ok bool) {
	read := func(line string) (list []any) {
		var holder struct{ V []any }
		if toml.Unmarshal([]byte("V = ["+line+"\n0]"), &holder) != nil {
			return nil
		}
		return holder.V
	}
	candidates := []string{line, line + ","}
	if at := strings.LastIndexByte(line, '#'); at >= 0 {
		code := strings.TrimRight(line[:at], " \t")
		candidates = append(candidates, code+","+line[len(code):])
	}
	for _, candidate := range candidates {
		if list := read(candidate); len(list) == 2 {
			return formatValue(list[0]), candidate, true
		}
	}
	return "", "", false
}

// formatSections writes a table under headers, each after a blank line.
func formatSections(out *strings.Builder, key tomlfile.Key, t table) {
	var lines string
	var inner []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if _, isTable := t[name].(table); isTable {
			inner = append(inner, name)
		} else {
			lines += formatMember(tomlfile.Key{name}, t[name]) + "\n"
		}
	}
	if lines != "" || inner == nil {
		out.WriteString("\n[" + formatKey(key) + "]\n" + lines)
	}
	for _, name := range inner {
		formatSections(out, key.With(name), t[name].(table))
	}
}
