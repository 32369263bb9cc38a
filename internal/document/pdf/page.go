package pdf

import (
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// maxObjects bounds the objects and annotations that are looked at on one page.
const maxObjects = 2000

// A Page is what can be read of one page.
type Page struct {
	// Rows are in the order in which the file draws them, which as a rule is the order of reading.
	Rows  []Row
	Notes []Note
	// Images counts the page's pictures.
	Images int
	// Unreadable says why a page that is not empty has no Rows.
	Unreadable error
}

// A Note is a comment, or a form's field.
type Note struct {
	// Field is empty for a comment, and Author for a field.
	Field, Author, Text string
}

var (
	errScanned = errors.New("it is a scan or a drawing with no text; run OCR on it first")
	errGarbled = errors.New("its fonts do not say which characters they show; run OCR on it first")
)

// Page reads a page. The first is 0.
func (f *File) Page(index int) (page Page, _ error) {
	ref := requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
	err := f.step(func() error {
		text, err := f.pdfium.GetPageTextStructured(&requests.GetPageTextStructured{
			Page: ref, Mode: requests.GetPageTextStructuredModeChars,
		})
		if err != nil {
			return err
		}
		objects, err := f.countImages(ref, &page)
		if err != nil {
			return err
		}
		glyphs, unknown := glyphsOf(text.Chars)
		if unknown*5 > len(glyphs) {
			page.Unreadable = errGarbled
		} else {
			page.Rows = layOut(glyphs)
		}
		if page.Rows == nil && page.Unreadable == nil && objects > 0 {
			page.Unreadable = errScanned
		}
		page.Notes, err = f.notes(ref)
		return err
	})
	return page, err
}

// glyphsOf also counts the characters that have no meaning in Unicode.
func glyphsOf(chars []*responses.GetPageTextStructuredChar) (glyphs []glyph, unknown int) {
	glyphs = make([]glyph, 0, len(chars))
	for _, c := range chars {
		char, _ := utf8.DecodeRuneInString(c.Text)
		switch {
		case char == 2 || char == 0xfffe: // how PDFium marks a hyphen at the end of a line
			char = '-'
		case char == 0xf0b7 || char == 0xf0a7: // the bullets of the fonts Symbol and Wingdings
			char = '•'
		case unicode.IsSpace(char):
		case char == utf8.RuneError || unicode.IsControl(char) || unicode.Is(unicode.Co, char):
			char = utf8.RuneError
			unknown++
		}
		at := c.PointPosition
		glyphs = append(glyphs, glyph{char, upright(box{at.Left, at.Right, at.Bottom, at.Top}, c.Angle)})
	}
	return glyphs, unknown
}

// countImages sets the page's Images, and returns how many objects it has in all.
func (f *File) countImages(ref requests.Page, page *Page) (int, error) {
	objects, err := f.pdfium.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: ref})
	if err != nil {
		return 0, err
	}
	for i := range min(objects.Count, maxObjects) {
		object, err := f.pdfium.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: ref, Index: i})
		if err != nil {
			return 0, err
		}
		kind, err := f.pdfium.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err == nil && kind.Type == enums.FPDF_PAGEOBJ_IMAGE {
			page.Images++
		}
	}
	return objects.Count, nil
}

func (f *File) notes(ref requests.Page) (notes []Note, _ error) {
	count, err := f.pdfium.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: ref})
	if err != nil {
		return nil, err
	}
	for i := range min(count.Count, maxObjects) {
		found, err := f.pdfium.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: ref, Index: i})
		if err != nil {
			continue // the entry is no annotation
		}
		name := f.entry(found.Annotation, "T")
		if value := f.entry(found.Annotation, "V"); value != "" {
			notes = append(notes, Note{Field: name, Text: value})
		} else if comment := f.entry(found.Annotation, "Contents"); comment != "" {
			notes = append(notes, Note{Author: name, Text: comment})
		}
		if _, err := f.pdfium.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// entry returns a string in an annotation, or "" if there is none.
func (f *File) entry(annotation references.FPDF_ANNOTATION, key string) string {
	found, err := f.pdfium.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key})
	if err != nil {
		return ""
	}
	return found.Value
}
