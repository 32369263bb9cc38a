package filecopy

import (
	"bytes"
	"path/filepath"

	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/unzip"
)

// Recognise returns a stream as a file if its content hides its words from a reader of plain text, as that of a PDF,
// a Word file or a mail in base64 does.
func Recognise(data []byte) (table.File, bool) {
	file := table.File{Data: table.Section(data), Names: []string{"input"}}
	switch {
	case bytes.HasPrefix(data, []byte(unzip.Magic)):
		file.Names[0] += document.ZipExtension(file.Data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		file.Names[0] += ".gz"
	case bytes.HasPrefix(data, []byte("PAR1")) && bytes.HasSuffix(data, []byte("PAR1")):
		file.Names[0] += ".parquet"
	case bytes.HasPrefix(data, []byte(sheet.CompoundMagic)):
		file.Names[0] += ".xls"
	}
	return file, document.FormatOf(file) != document.Plain
}

// Packed is [Recognise] for a file that may have a name. One that it does not recognise shows its tokens as text.
func Packed(path string, data []byte) (table.File, bool) {
	file, ok := Recognise(data)
	if name := filepath.Base(path); ok && document.Named(name) != document.Plain {
		file.Names[0] = name
	}
	return file, ok
}
