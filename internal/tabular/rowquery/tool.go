package rowquery

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Properties is the JSON Schema of a selection's arguments, to stand among a tool's own.
const Properties = `"columns": {"type": "array", "items": {"type": "string"}, "description": "The columns to return; all by default."},
"filter": {"type": "array", "description": "Conditions that must all hold. A masked column takes only = and in, with a literal or a token.",
 "items": {"type": "object", "required": ["column", "op", "value"], "properties": {
  "column": {"type": "string"}, "op": {"type": "string", "enum": ["=", "!=", "<", "<=", ">", ">=", "like", "in"]},
  "value": {"description": "A string, number, boolean or null; for in, a list of them."}}}},
"group_by": {"type": "array", "items": {"type": "string"}, "description": "Return one row for each distinct value of these columns."},
"aggregates": {"type": "array", "description": "Totals over all matching rows, keyed count or <fn>_<column>. A masked column can only be counted.",
 "items": {"type": "object", "required": ["fn"], "properties": {
  "fn": {"type": "string", "enum": ["count", "sum", "avg", "min", "max"]}, "column": {"type": "string"}}}}`

// TruncatedNote goes with a result that was cut short, as its "note".
const TruncatedNote = "More rows match than are shown, so do not total or count these. Use aggregates, or a narrower filter."

// ParseArgs reads a tool's arguments, keeping every digit of their numbers. An unknown one is refused: a misspelt
// filter would otherwise return every row. Some clients send a number or a list as a string of JSON, as in
// "limit": "2", and that is read as what it holds.
func ParseArgs(args []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(args))
	d.UseNumber()
	d.DisallowUnknownFields()
	err := d.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if unquoted, ok := unquoteArg(args, wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]); ok {
			return ParseArgs(unquoted, into)
		}
		name := strings.TrimPrefix(wrong.Field, "Selection.")
		return fmt.Errorf("the argument %s has the wrong type; see the tool's schema", name)
	}
	if err != nil {
		return errors.New("the arguments cannot be read: " + strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// unquoteArg replaces the named argument, if it is a string of JSON, with that JSON.
func unquoteArg(args []byte, name string) ([]byte, bool) {
	var members map[string]json.RawMessage
	var text string
	if json.Unmarshal(args, &members) != nil || json.Unmarshal(members[name], &text) != nil {
		return nil, false
	}
	members[name] = json.RawMessage(text)
	unquoted, err := json.Marshal(members) // it fails unless the text is JSON
	return unquoted, err == nil
}
