package tablemask

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// RedactJSON masks the text of a JSON or JSON Lines file, under the column rules on the file too. Every other byte stays.
func RedactJSON(ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File) (string, error) {
	text, err := sheet.ReadText(file.Data, file.Encoding)
	if err != nil {
		return "", err
	}
	r, err := Open(ctx, s, call, func(masking registry.FileMasking) (*table.Table, error) {
		isRuled, err := table.IsRuled(ctx, file, masking)
		if err != nil || !isRuled {
			return nil, err
		}
		return table.Open(ctx, file, masking)
	})
	if err != nil {
		return "", err
	}
	if r.Table != nil {
		if text, err = r.maskRecords(ctx, text); err != nil {
			return "", err
		}
	}
	return s.Redact(ctx, text)
}

// maskRecords masks the objects of a text as the rows of the table.
func (r *Reading) maskRecords(ctx context.Context, text string) (string, error) {
	for column := range r.Columns {
		if _, err := r.batches.declare(column); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	done := 0
	for records := recordsIn(text, r.Sheets != nil); len(records) > 0; {
		doc := append(append([]byte(`{"table":`), rawjson.Quote(r.Name)...), `,"rows":[`...)
		n := 0
		for ; n < len(records) && len(doc) < batchBytes; n++ {
			doc = append(append(doc, text[records[n].start:records[n].end]...), ',')
		}
		masked, err := r.session.AfterCall(ctx, r.call, append(sheet.Close(doc, ']'), '}'))
		if err != nil {
			return "", err
		}
		values := newCellReader(masked)
		values.skip(5) // {"table": "a.json", "rows": [
		for _, record := range records[:n] {
			value, err := values.decoder.ReadValue()
			if err != nil {
				return "", errors.Join(errShape, ctx.Err())
			}
			out.WriteString(text[done:record.start])
			out.Write(value)
			done = record.end
		}
		records = records[n:]
	}
	return out.String() + text[done:], nil
}

type span struct{ start, end int }

// recordsIn returns the outermost objects of a text, or with isWrapped those inside its one outermost object.
func recordsIn(text string, isWrapped bool) (records []span) {
	d := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	for {
		if d.PeekKind() != '{' || isWrapped && d.StackDepth() == 0 {
			if _, err := d.ReadToken(); err != nil {
				return records // it has been read once without an error, so this is its end
			}
			continue
		}
		value, err := d.ReadValue()
		if err != nil {
			return records
		}
		end := int(d.InputOffset())
		records = append(records, span{end - len(value), end})
	}
}
