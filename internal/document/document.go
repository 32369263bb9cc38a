// Package document reads mail, PDF, Office, OpenDocument, HTML and ZIP files as text, and writes copies of them in
// which only the values differ.
//
// One reader for each format serves both jobs. It turns the file into Markdown, and notes where in the file each piece
// of that text came from. [Read] masks the text and returns it. [Rewrite] masks or restores the same text, and carries
// each edit back to its place. What cannot be inspected is withheld and named. No error quotes a file.
package document

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/unzip"
	"github.com/redactkit/redactkit/registry"
)

// The limits of one file, with all that is attached to it.
const (
	MaxBytes    = 64 << 20
	maxExpanded = unzip.MaxExpanded // bytes of parts and attachments
	maxText     = 128 << 20
	maxDepth    = 8 // of files inside files
)

var (
	errLarge   = fmt.Errorf("the file is larger than %d MiB; split it", MaxBytes>>20)
	errExpands = fmt.Errorf("the file's parts and attachments expand past %d MiB; split it", maxExpanded>>20)
	errLong    = fmt.Errorf("the file has more than %d MiB of text; split it", maxText>>20)
	errDeep    = fmt.Errorf("files are nested more than %d deep", maxDepth)
	errImage   = errors.New("it is a binary image, which cannot be inspected")
	errBinary  = errors.New("it is binary, in a format that cannot be inspected")
)

// A Format is a kind of file.
type Format uint8

// The formats. [Read] and [Rewrite] are for those from Mail on.
const (
	Plain Format = iota // text, for all that is known
	Binary
	Image
	Table // CSV, a workbook, Parquet, or any table in gzip
	Mail
	Mailbox
	PDF
	Office // Word, PowerPoint and their OpenDocument likes
	HTML
	Archive
)

var byExtension = map[string]Format{
	".eml": Mail, ".mht": Mail, ".mhtml": Mail, ".mbox": Mailbox, ".mbx": Mailbox, ".pdf": PDF, ".zip": Archive,
	".docx": Office, ".docm": Office, ".dotx": Office, ".pptx": Office, ".pptm": Office, ".ppsx": Office,
	".potx": Office, ".odt": Office, ".odp": Office, ".html": HTML, ".htm": HTML, ".xhtml": HTML,
	".doc": Binary, ".ppt": Binary, ".msg": Binary, ".rtf": Binary, ".pst": Binary, ".xlsb": Binary,
	".png": Image, ".jpg": Image, ".jpeg": Image, ".gif": Image, ".bmp": Image, ".tif": Image, ".tiff": Image,
	".webp": Image, ".heic": Image, ".emf": Image, ".wmf": Image, ".wdp": Image, ".svm": Image, ".ico": Image,
}

// Named returns the format that a file's name suggests.
func Named(name string) Format {
	if sheet.IsCSV(name) || sheet.IsBook(name) || table.IsParquet(name) || table.IsGzip(name) {
		return Table
	}
	return byExtension[sheet.Extension(name)]
}

// FormatOf also looks at the content, for the formats that could pass for text and still hide their words.
func FormatOf(f table.File) Format {
	head := make([]byte, 4096)
	n, _ := f.Data.ReadAt(head, 0) // the file may be shorter
	head = bytes.TrimPrefix(head[:n], []byte("\ufeff"))
	named := Named(f.Names[0])
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("%PDF-")):
		return PDF
	case bytes.HasPrefix(head, []byte(`{\rtf`)):
		return Binary
	case named != Plain && named != Mail:
		return named
	}
	isMailbox := mailboxStart.Match(head)
	switch {
	case named == Plain && (!isMailbox && !isMail(head) || !hasEncodedText(f.Data)):
		return Plain // such as a patch, which starts as a mail does and must keep its every byte
	case isMailbox:
		return Mailbox
	}
	return Mail
}

var encodedText = regexp.MustCompile(`(?i)\nContent-Transfer-Encoding:\s*"?(?:base64|quoted)|=\?[\w-]+\?[bq]\?|\x1b\$`)

// hasEncodedText reports whether a mail has words that only its reader can see.
func hasEncodedText(mail *io.SectionReader) bool {
	return encodedText.MatchReader(bufio.NewReader(io.NewSectionReader(mail, 0, mail.Size())))
}

// ZipExtension returns the extension that a ZIP archive's members suggest, such as ".docx".
func ZipExtension(file *io.SectionReader) string {
	members, _ := unzip.Open(file) // its reader repeats the error
	for _, m := range members {
		switch unzip.Key(m.Name) {
		case "word/document.xml":
			return ".docx"
		case "ppt/presentation.xml":
			return ".pptx"
		case "xl/workbook.xml":
			return ".xlsx"
		case "mimetype":
			if kind, _ := unzip.Read(m); bytes.HasSuffix(kind, []byte(".spreadsheet")) {
				return ".ods"
			}
			return ".odt"
		}
	}
	return ".zip"
}

// IsDocument reports whether [Read] and [Rewrite] have a reader for the format.
func (f Format) IsDocument() bool { return f >= Mail }

// Refusal says why a file of the format Binary or Image is not read, and what to do about it.
func Refusal(name string) error {
	advice := map[string]string{
		".doc": "docx", ".rtf": "docx", ".ppt": "pptx", ".msg": "eml", ".pst": "mbox", ".xlsb": "xlsx",
	}[sheet.Extension(name)]
	switch {
	case advice != "":
		return fmt.Errorf("%w; save it as %s", errBinary, advice)
	case Named(name) == Image:
		return errImage
	}
	return errBinary
}

// A reader turns one file into text.
type reader struct {
	ctx     context.Context
	masking registry.FileMasking // nil if nothing is masked
	// editor is nil in [Read].
	editor *Editor
	file   table.File
	*text
	depth    int
	expanded *int64 // bytes, by the outermost file and all inside it
	pages    *pager
	// maskedCells has what each masked cell of a workbook in the file became, by its text.
	maskedCells map[string]string
	// isPrinted is set in a PDF, where the lines of a cell end wherever its column does.
	isPrinted bool
	err       error
}

// fail keeps the first error. Readers go on after one, to no effect.
func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// spend counts bytes that were unpacked, and reports whether reading may go on.
func (r *reader) spend(size int) bool {
	*r.expanded += int64(size)
	if *r.expanded > maxExpanded {
		r.fail(errExpands)
	}
	r.fail(r.ctx.Err())
	return r.err == nil
}

func (r *reader) isRewriting() bool { return r.editor != nil }
func (r *reader) isRestoring() bool { return r.editor != nil && r.editor.Restore != nil }

// A writer returns a file's copy, once the edits have been carried back.
type writer func() ([]byte, error)

// read adds the file's text.
func (r *reader) read() writer {
	format := FormatOf(r.file)
	switch {
	case r.file.Data.Size() > MaxBytes:
		r.fail(errLarge)
	case r.depth > maxDepth:
		r.fail(errDeep)
	case format == Mail:
		return r.readMail(withoutLoneCRs(r.bytes()))
	case format == Mailbox:
		return r.readMailbox(withoutLoneCRs(r.bytes()))
	case format == Office:
		return r.readPackage()
	case format == HTML:
		return r.readHTMLFile()
	case format == Archive:
		return r.readArchive()
	case format == PDF:
		r.readPDF()
	case format == Table:
		r.readTables()
	case format == Plain:
		r.readPlain()
	default:
		r.fail(Refusal(r.file.Names[0]))
	}
	return nil
}

func (r *reader) bytes() []byte {
	data := make([]byte, r.file.Data.Size())
	if _, err := io.ReadFull(io.NewSectionReader(r.file.Data, 0, r.file.Data.Size()), data); err != nil {
		r.fail(err)
		return nil
	}
	return data
}

// inner returns a reader for a file inside this one, which adds to the same text.
func (r *reader) inner(name string, data []byte, encoding string) *reader {
	inner := *r
	inner.depth++
	inner.isPrinted = false
	inner.file = table.File{Data: table.Section(data), Names: []string{baseName(name)}}
	inner.file.Encoding = cmp.Or(encoding, r.file.Encoding)
	return &inner
}

// baseName returns the last part of a path that any system wrote.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// readAttached adds the text of a file inside this one, or else says that it is withheld.
func (r *reader) readAttached(kind, name string, data []byte, encoding string) {
	if !r.spend(len(data)) {
		return
	}
	r.paragraph("## "+kind+": ", line{{text: name, role: fileName}})
	inner := r.inner(name, data, encoding)
	inner.read()
	if r.isFatal(inner.err) {
		r.fail(inner.err)
	} else if inner.err != nil {
		r.withhold(name, inner.err)
	}
}

// isFatal reports whether the error of a file inside this one ends the reading of all.
func (r *reader) isFatal(err error) bool {
	return err != nil && (errors.Is(err, errExpands) || errors.Is(err, errLong) || r.ctx.Err() != nil)
}

// withheldPrefix starts the line that stands for what could not be read.
const withheldPrefix = "[Withheld: "

// withhold names a part of the file that cannot be inspected.
func (r *reader) withhold(what string, why error) {
	if r.isRewriting() {
		r.editor.LeaveOut(what, why)
		return
	}
	if r.pages.onWithheld != nil {
		r.pages.onWithheld(what, why)
	}
	what = strings.Join(strings.Fields(what), " ")
	r.paragraph(withheldPrefix, line{{text: what, role: fileName}, {text: ": " + why.Error() + "]"}})
}
