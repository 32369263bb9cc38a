package escape

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

var jsonExtensions = []string{".json", ".jsonc", ".jsonl", ".ndjson", ".json5", ".geojson", ".tfstate", ".har"}

// readContent reads a file's text, or a part of it. A value goes in as it is, except in a
// JSON string, where masking has decoded it. The file's name may be "".
func (c *Call) readContent(file, marked string) {
	isJSONFile := slices.Contains(jsonExtensions, strings.ToLower(path.Ext(file)))
	var cursor jsontape.Cursor
	done := 0
	for at, slot := range c.slotsIn(marked) {
		for _, b := range []byte(marked[done:at.Start]) {
			cursor.Feed(b)
		}
		done = at.Start
		switch depth := cursor.Depth(); {
		case depth > 0:
			slot.isJSONString = cursor.AtValueStart()
			slot.add(inJSONString(depth))
		case isJSONFile:
			slot.isJSONString = true
			slot.add(inJSONFragment)
		}
	}
}

func inJSONString(depth int) step {
	return func(value string) (string, error) { return jsontape.Escape(value, depth), nil }
}

// inJSONFragment is for a part of a JSON file that is too small to parse. A value that
// was masked in such a part has kept its escapes.
func inJSONFragment(value string) (string, error) {
	if json.Valid([]byte(`"` + value + `"`)) {
		return value, nil
	}
	return jsontape.Escape(value, 1), nil
}

var patchHeaders = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "+++ "}

// readPatch reads a unified diff, or a patch in the format of Codex's apply_patch.
func (c *Call) readPatch(file, marked string) {
	for line := range strings.Lines(marked) {
		isHeader := strings.HasPrefix(line, "--- ")
		for _, header := range patchHeaders {
			if name, ok := strings.CutPrefix(line, header); ok {
				file = strings.TrimSpace(name)
				isHeader = true
			}
		}
		switch sign := line[:1]; {
		case !c.hasSlot(line):
		case isHeader || !strings.Contains("+- ", sign):
			c.each(line, oneLine)
		case strings.Contains(marked, "\n@@ -"): // a unified diff counts its lines
			c.readContent(file, line[1:])
			c.each(line, oneLine)
		default:
			c.readContent(file, line[1:])
			c.each(line, replacing("\n", "\n"+sign))
		}
	}
}
