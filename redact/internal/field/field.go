// Package field finds the values that stand under a key, a header or a label, whatever the notation.
//
// Nearly every notation has one of three shapes: key, separator, value; a header over rows; a tag around
// a value. A [Reader] knows one notation and nothing of what is sensitive. It hands records of fields to a
// [Sink], which asks package scan what each key means. Readers take linear time and never fail: they are
// given fragments, mixtures and prose too.
package field

import "github.com/redactkit/redactkit/redact/internal/scan"

// A Field is a key and the byte range of its value. The range is empty if the value is missing or is code.
type Field struct {
	Key        *scan.Key
	Start, End int
	Syntax     scan.Syntax
	// IsTight is set for key=value among others of its kind, as in a log.
	IsTight bool
	// IsIdentifier is set for a value that is nothing to mask, but may name a key: {name: DB_PASSWORD, value: x}.
	IsIdentifier bool
}

// A Reader finds the fields of one notation in any text, and gives them to the sink a record at a time.
type Reader func(text string, sink *Sink)

// readers has every notation. A new one is a file and a line here.
var readers = []struct {
	read Reader
	// signal is a pattern that a text must match to be read. The patterns' own pass looks for it.
	signal string
	// raw gives the reader the text before it is normalised, when a full-width comma is not yet a delimiter.
	raw bool
}{
	{read: readPairs},
	{read: readTables, raw: true},
	{read: readTypesetTables, signal: typesetSignal, raw: true},
	{read: readTuples, signal: tupleSignal, raw: true},
	{read: readArguments, signal: `\w[ (]["']|string \w+\{"|["'], ?["']|["'](?:\.equals\(| [=!]==? )|(?:^|\s)--[a-z]|\s-[A-Z][a-z]|(?:<>|<-|!==?) ['"]|lazy \{ "| \. "|(?i) in ?\(['"]`},
	{read: readSequences, signal: sequenceSignal},
	{read: readSetCommands, signal: `\b(?:HM?SET|hm?set|config(?:ure)? set) `},
	{read: readMarkup, signal: `</[\w\x{80}-\x{ffff}]|" ?/>|type=["']password`},
	{read: readSQL, signal: `(?i)(?:insert|replace|ignore)\s+into\s|insert \[|then insert|from stdin|\w\)=\(`, raw: true},
	{read: readPEM, signal: `PRIVATE KEY`},
	{read: readContacts, signal: `(?m)(?:^|[\s:>+→-])(?:F?N|ADR|BDAY|TEL|NICKNAME|ATTENDEE|ORGANIZER|sn|cn)[:;]`},
	{read: readForms, signal: `(?:textbox|searchbox|combobox|spinbutton) ["']|form-data; ?name=`},
	{read: readSnapshotTables, signal: `- '?(?:(?:grid)?cell "|term[: ])`},
}

// AddSignals adds the readers' signals to a rule set. [Scan] needs that to have been done.
func AddSignals(builder *scan.Builder) error {
	for bit, reader := range readers {
		if reader.signal == "" {
			continue
		}
		if err := builder.AddSignal(bit, reader.signal); err != nil {
			return err
		}
	}
	return nil
}
