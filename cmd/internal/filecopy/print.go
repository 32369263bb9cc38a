package filecopy

import (
	"context"
	"errors"
	"io"

	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// A Printing is one file that is masked as text: a table as CSV, and a document as Markdown.
type Printing struct {
	Session *redact.Session
	// Call is like the one that would read the file.
	Call *redact.ToolCall
	File table.File
	// Pages is a range of a document's pages, or empty for all.
	Pages string
	// Warn is told of what the text lacks.
	Warn func(string)
}

// A reading is how a file is read.
type reading uint8

const (
	asText reading = iota
	asJSON
	asTable
	asDocument
)

func (p *Printing) choose(ctx context.Context) (reading, registry.FileMasking, error) {
	call := *p.Call
	masking, err := p.Session.Masking(&call)
	if err != nil {
		return 0, nil, err
	}
	files, err := table.ForFiles(masking)
	if err != nil {
		return 0, nil, err
	}
	how, err := readingOf(ctx, p.File, files)
	if err == nil && how != asDocument && p.Pages != "" {
		err = errors.New("only a document has pages")
	}
	return how, files, err
}

func readingOf(ctx context.Context, f table.File, masking registry.FileMasking) (reading, error) {
	name := f.Names[0]
	switch format := document.FormatOf(f); {
	case format == document.Binary || format == document.Image:
		return 0, document.Refusal(name)
	case f.Sheet != "" || f.Delimiter != "" || f.NoHeader:
		return asTable, nil
	case format == document.Table && !isGzippedText(name):
		return asTable, nil
	case format != document.Plain:
		return asDocument, nil
	case f.Data.Size() > maxTextBytes:
		return 0, errLongText
	case table.IsJSON(name):
		return asJSON, nil
	}
	isRuled, err := table.IsRuled(ctx, f, masking)
	if isRuled {
		return asTable, err
	}
	return asText, err
}

func isGzippedText(name string) bool {
	inner := table.InsideGzip(name)
	return table.IsGzip(name) && document.Named(inner) != document.Table && !table.IsJSON(inner)
}

// Print writes the masked text.
func (p *Printing) Print(ctx context.Context, w io.Writer) error {
	how, masking, err := p.choose(ctx)
	if err != nil {
		return err
	}
	var text string
	switch how {
	case asTable:
		return tablemask.Redact(ctx, p.Session, p.Call, p.File, w, p.Warn)
	case asJSON:
		text, err = tablemask.RedactJSON(ctx, p.Session, p.Call, p.File)
	case asDocument:
		text, err = p.maskDocument(ctx, masking)
	default:
		text, err = maskPlain(ctx, p.Session, p.File)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

func maskPlain(ctx context.Context, s *redact.Session, f table.File) (string, error) {
	text, err := sheet.ReadText(f.Data, f.Encoding)
	if err != nil {
		return "", err
	}
	return s.Redact(ctx, text)
}

func (p *Printing) maskDocument(ctx context.Context, masking registry.FileMasking) (string, error) {
	read, err := document.Read(ctx, p.File, document.Query{Pages: p.Pages}, masking)
	if err != nil {
		return "", err
	}
	text := read.Text
	if !read.IsMasked {
		if text, err = p.Session.Redact(ctx, text); err != nil {
			return "", err
		}
	}
	for _, part := range document.WithheldIn(text) {
		p.Warn("withheld: " + part)
	}
	return text, nil
}

// Verify is a dry run of Print. In a document it lacks the values that only the layout gives away.
func (p *Printing) Verify(ctx context.Context) (*redact.Report, error) {
	how, masking, err := p.choose(ctx)
	if err != nil {
		return nil, err
	}
	if how == asJSON {
		isRuled, err := table.IsRuled(ctx, p.File, masking)
		if err != nil {
			return nil, err
		}
		if isRuled {
			how = asTable
		}
	}
	switch how {
	case asTable:
		return tablemask.Verify(ctx, p.Session, p.Call, p.File)
	case asDocument:
		read, err := document.Read(ctx, p.File, document.Query{Pages: p.Pages}, nil)
		if err != nil {
			return nil, err
		}
		return p.Session.DryRun(ctx, nil, []byte(read.Text))
	}
	text, err := sheet.ReadText(p.File.Data, p.File.Encoding)
	if err != nil {
		return nil, err
	}
	return p.Session.DryRun(ctx, nil, []byte(text))
}
