package filesrc

import (
	"slices"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// Hint returns a sentence that names the tool for an attachment, to follow its
// path in a message. For a file that no tool reads, such as an image, it is "".
func Hint(path string) string {
	tool := "file_read"
	switch {
	case sheet.IsCSV(path):
		tool = "csv_read"
	case sheet.IsBook(path):
		tool = "xlsx_read"
	case !slices.Contains([]string{".txt", ".md", ".json"}, sheet.Extension(path)):
		return ""
	}
	return "Read this file with " + tool + "."
}
