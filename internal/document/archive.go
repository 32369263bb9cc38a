package document

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/unzip"
)

// A member is a file to be written to a ZIP archive.
type member struct {
	name string
	data []byte
}

func (r *reader) readArchive() writer {
	members, err := unzip.Open(r.file.Data)
	r.fail(err)
	var copies []member
	for _, m := range members {
		data, err := unzip.Read(m)
		r.fail(err)
		if r.err != nil {
			break
		}
		name := r.decodeName(m.Name)
		if strings.HasPrefix(name, "__MACOSX/") { // Finder's own notes on the other members
			continue
		}
		if !r.isRewriting() {
			r.breakPage()
			r.readAttached("File", name, data, "")
		} else if copied, ok := r.rewriteAttached(name, data, ""); ok {
			copies = append(copies, member{r.renamePath(name) + copied.Suffix, copied.Data})
		}
	}
	return func() ([]byte, error) { return writeZip(copies) }
}

// decodeName reads a name that an archive or a mail has in a legacy encoding.
func (r *reader) decodeName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	if decoded, err := sheet.ReadText(table.Section([]byte(name)), r.file.Encoding); err == nil {
		return decoded
	}
	return "unreadable name" + strings.ToValidUTF8(sheet.Extension(name), "")
}

func (r *reader) renamePath(path string) string {
	var names []string
	for _, name := range strings.FieldsFunc(path, func(c rune) bool { return c == '/' || c == '\\' }) {
		if name == ".." {
			continue
		}
		renamed, err := r.editor.Name(name)
		r.fail(err)
		names = append(names, renamed)
	}
	return strings.Join(names, "/")
}

// writeZip writes no comments, times or other extras, which could say whose the files are.
func writeZip(members []member) ([]byte, error) {
	const firstDay = 1<<5 | 1 // 1980-01-01, since some programs refuse a date of zeros
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, ModifiedDate: firstDay} //nolint:staticcheck // Modified would add an extra field, which OpenDocument forbids
		create := archive.CreateHeader
		if m.name == "mimetype" { // OpenDocument wants it stored as it is, with its length in the header
			header.Method = zip.Store
			header.CRC32 = crc32.ChecksumIEEE(m.data)
			header.CompressedSize64 = uint64(len(m.data))
			header.UncompressedSize64 = uint64(len(m.data))
			create = archive.CreateRaw
		}
		w, err := create(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
