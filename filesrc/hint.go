package filesrc

import (
	"slices"

	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

// Hint returns a sentence that names the tool for an attachment, to follow its
// path in a message. For a file that no tool reads, such as an image, it is "".
func Hint(path string) string {
	if tool := toolFor(path); tool != "" {
		return "Read this file with " + tool + "."
	}
	return ""
}

// toolFor goes by the file's name.
func toolFor(path string) string {
	name := table.InsideGzip(path)
	switch extension := sheet.Extension(name); {
	case sheet.IsBook(name):
		return "xlsx_read"
	case sheet.IsCSV(name) || table.IsParquet(name) || table.IsJSON(name) && extension != ".json":
		return "csv_read"
	case document.Named(name).IsDocument() || slices.Contains([]string{".txt", ".md", ".json"}, extension):
		return "file_read"
	}
	return ""
}
