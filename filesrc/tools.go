package filesrc

import (
	"context"
	"errors"
	"fmt"

	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

const (
	pathProperty = `"path": {"type": "string",
 "description": "Absolute, or relative to the agent's folder or to attachments."}`
	encodingProperty = `"encoding": {"type": "string",
 "description": "For a file with no byte-order mark: utf-8, shift_jis, big5, euc-jp or windows-1252."}`
	sheetProperty = `"sheet": {"type": "string",
 "description": "The name of a sheet, or of one of a file's tables; the first visible one by default."}`
	tableProperties = `"has_header": {"type": "boolean",
 "description": "False names the columns c1, c2 and so on. The default is true."},
"limit": {"type": "integer", "description": "Rows to return: 200 by default, 2000 at most."},
"offset": {"type": "integer", "description": "Matching rows to skip."},
` + sheetProperty + "," + encodingProperty + "," + rowquery.Properties

	textSchema = `{"type": "object", "required": ["path"], "properties": {` + pathProperty + `,
"pages": {"type": "string", "description": "A document's page, slide or message, or a range: 3, 2-5 or 4-."},
"max_bytes": {"type": "integer", "description": "Read no more than this."},` + encodingProperty + `}}`
	csvSchema = `{"type": "object", "required": ["path"], "properties": {` + pathProperty + `,
"delimiter": {"type": "string", "description": "A comma, semicolon, tab or bar. By default it is detected."},` +
		tableProperties + `}}`
	bookSchema = `{"type": "object", "required": ["path"], "properties": {` + pathProperty + "," + tableProperties + `}}`
	listSchema = `{"type": "object", "properties": {
"path": {"type": "string", "description": "A folder. By default, all the folders that may be read."},
"recursive": {"type": "boolean", "description": "List the folders inside it too."},
"offset": {"type": "integer", "description": "Entries to skip. A listing has up to 500."}}}`
)

// Tools returns file_read, csv_read, xlsx_read and file_list, which need the scope
// files:read. Each call asks fenceFor anew for the calling agent's fence.
func Tools(fenceFor func(agent string) (Fence, error)) []registry.Tool {
	return []registry.Tool{
		fence.Tool(fenceFor, readPages, "file_read", textSchema,
			"Read a text file, or a document as Markdown: mail (eml, mbox), PDF, Word, PowerPoint, HTML or ZIP. "+
				"It gives up to 512 KiB, or a range of pages. For a CSV use csv_read, and for a workbook xlsx_read."),
		fence.Tool(fenceFor, readCSV, "csv_read", csvSchema,
			"Read the rows of a CSV, TSV, JSON, JSON Lines or Parquet file, also in gzip, or filter, group and total "+
				"them. A CSV's cells are strings."),
		fence.Tool(fenceFor, readBook, "xlsx_read", bookSchema,
			"Read the rows of a sheet in an xlsx, xlsm, xls or ods workbook, or filter, group and total them. "+
				"Dates are in ISO 8601."),
		fence.Tool(fenceFor, list, "file_list", listSchema,
			"List the files in a folder, with the tool that reads each. A path may hold tokens; pass it on as it is."),
	}
}

// pagesQuery takes pages as a number too, as LLMs often send it.
type pagesQuery struct {
	TextQuery
	Pages any `json:"pages"`
}

func readPages(ctx context.Context, f Fence, q pagesQuery, masking registry.Masking, log *fence.Access) (*Text, error) {
	log.Paths = []string{q.Path}
	if q.Pages != nil {
		q.TextQuery.Pages = fmt.Sprint(q.Pages)
	}
	return f.ReadText(ctx, q.TextQuery, masking)
}

func readCSV(ctx context.Context, f Fence, q TableQuery, masking registry.Masking, log *fence.Access) (*Table, error) {
	log.Paths = []string{q.Path}
	if sheet.IsBook(q.Path) {
		return nil, errors.New("the file is a workbook; use xlsx_read")
	}
	return readRows(ctx, f, q, masking, log)
}

func readBook(ctx context.Context, f Fence, q TableQuery, masking registry.Masking, log *fence.Access) (*Table, error) {
	log.Paths = []string{q.Path}
	if sheet.IsCSV(q.Path) {
		return nil, errors.New("the file is not a workbook; use csv_read")
	}
	return readRows(ctx, f, q, masking, log)
}

func readRows(ctx context.Context, f Fence, q TableQuery, masking registry.Masking, log *fence.Access) (*Table, error) {
	result, err := f.ReadTable(ctx, q, masking)
	if err != nil {
		return nil, err
	}
	log.Rows = result.RowCount
	return result, nil
}
