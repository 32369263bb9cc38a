package filesrc

import (
	"context"
	"encoding/json"
	"errors"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

const (
	pathProperty     = `"path": {"type": "string", "description": "Absolute, or relative to the agent's folder or to attachments."}`
	encodingProperty = `"encoding": {"type": "string", "description": "For a file with no byte-order mark: utf-8, shift_jis, big5, euc-jp or windows-1252."}`
	tableProperties  = `"has_header": {"type": "boolean", "description": "False names the columns c1, c2 and so on. The default is true."},
"limit": {"type": "integer", "description": "Rows to return: 200 by default, 2000 at most."},
"offset": {"type": "integer", "description": "Matching rows to skip."},
` + rowquery.Properties
)

// Tools returns file_read, csv_read and xlsx_read, which need the scope
// files:read. Each call asks fenceFor anew for the calling agent's fence.
func Tools(fenceFor func(agent string) (Fence, error)) []registry.Tool {
	tool := func(name, description, properties string, read func(context.Context, Fence, registry.Call) (any, error)) registry.Tool {
		return registry.Tool{
			Name: name, Description: description, Scope: "files:read", TakesTokens: true,
			InputSchema: json.RawMessage(`{"type": "object", "required": ["path"], "properties": {` + pathProperty + "," + properties + "}}"),
			Run: func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
				fence, err := fenceFor(call.Agent)
				if err != nil {
					return nil, err
				}
				result, err := read(ctx, fence, call)
				if err != nil {
					return nil, err
				}
				return jsonv2.Marshal(result, jsontext.AllowInvalidUTF8(true)) // a file's name may be any bytes
			},
		}
	}
	return []registry.Tool{
		tool("file_read", "Read a text file, up to 512 KiB. For a CSV use csv_read, and for a workbook xlsx_read.",
			`"max_bytes": {"type": "integer", "description": "Read no more than this."},`+encodingProperty, readText),
		tool("csv_read", "Read the rows of a CSV or TSV file, or filter, group and total them. Cells are strings.",
			`"delimiter": {"type": "string", "description": "A comma, semicolon, tab or bar. By default it is detected."},`+encodingProperty+","+tableProperties, readTable(false)),
		tool("xlsx_read", "Read the rows of a sheet in an xlsx, xlsm, xls or ods workbook, or filter, group and total them. Dates are in ISO 8601.",
			`"sheet": {"type": "string", "description": "The sheet's name; the first visible one by default."},`+tableProperties, readTable(true)),
	}
}

func readText(ctx context.Context, fence Fence, call registry.Call) (any, error) {
	var q TextQuery
	if err := rowquery.ParseArgs(call.Args, &q); err != nil {
		return nil, err
	}
	return fence.ReadText(ctx, q, call.Masking)
}

func readTable(workbooks bool) func(context.Context, Fence, registry.Call) (any, error) {
	return func(ctx context.Context, fence Fence, call registry.Call) (any, error) {
		var q TableQuery
		switch err := rowquery.ParseArgs(call.Args, &q); {
		case err != nil:
			return nil, err
		case !workbooks && sheet.IsBook(q.Path):
			return nil, errors.New("the file is a workbook; use xlsx_read")
		case workbooks && sheet.IsCSV(q.Path):
			return nil, errors.New("the file is not a workbook; use csv_read")
		}
		return fence.ReadTable(ctx, q, call.Masking)
	}
}
