package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/internal/unzip"
)

// An Encoding is that of a text with no byte-order mark. The zero one is UTF-8.
type Encoding struct {
	Name   string
	legacy encoding.Encoding
}

// Legacy lists the encodings other than Unicode's.
func Legacy() []Encoding {
	return []Encoding{
		{"shift_jis", japanese.ShiftJIS},
		{"big5", traditionalchinese.Big5},
		{"euc-jp", japanese.EUCJP},
		{"windows-1252", charmap.Windows1252},
	}
}

// ParseEncoding looks a name up. UTF-16 is read by its byte-order mark alone:
// any text at all decodes as UTF-16, into characters that no rule would know.
func ParseEncoding(name string) (Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "", "utf8", "utf8sig", "ascii", "utf16", "utf16le", "utf16be":
		return Encoding{}, nil
	case "shiftjis", "sjis", "cp932", "ms932", "windows31j":
		return Legacy()[0], nil
	case "big5", "cp950", "big5hkscs":
		return Legacy()[1], nil
	case "eucjp":
		return Legacy()[2], nil
	case "windows1252", "cp1252", "latin1", "iso88591":
		return Legacy()[3], nil
	}
	return Encoding{}, errors.New("must be utf-8, shift_jis, big5, euc-jp or windows-1252")
}

// For returns the encoding that holds for a file. UTF-8 is never garbled,
// since rules would miss what an LLM could still make out.
func (e Encoding) For(file *io.SectionReader) (Encoding, error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, chunkBytes))
	switch {
	case err != nil:
		return e, err
	case bytes.HasPrefix(head, []byte(unzip.Magic)) || bytes.HasPrefix(head, []byte(CompoundMagic)):
		return e, errors.New("the file is a workbook or an archive, not text; give it its proper extension")
	case e.legacy == nil || ByteOrderMark(head) != "":
		return Encoding{}, nil
	}
	if len(head) == chunkBytes {
		// The last character may be cut.
		head = bytes.TrimRightFunc(head, func(r rune) bool { return r == utf8.RuneError })
	}
	if utf8.Valid(head) && utf8.RuneCount(head) < len(head) {
		return Encoding{}, nil
	}
	return e, nil
}

// ByteOrderMark returns the mark that starts a file, or "".
func ByteOrderMark(head []byte) string {
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			return mark
		}
	}
	return ""
}

// ReadText returns a whole file's text, given the name of its encoding.
func ReadText(file *io.SectionReader, encodingName string) (string, error) {
	e, err := EncodingOf(file, encodingName)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(file.Size()))
	if _, err := io.Copy(&text, e.Reader(file)); err != nil {
		return "", err
	}
	return text.String(), e.Check(text.String())
}

// EncodingOf is [ParseEncoding] and then [Encoding.For].
func EncodingOf(file *io.SectionReader, name string) (Encoding, error) {
	e, err := ParseEncoding(name)
	if err != nil {
		return e, fmt.Errorf("the encoding %w", err)
	}
	return e.For(file)
}

// Reader returns a file's text from its start, without a byte-order mark.
func (e Encoding) Reader(file *io.SectionReader) io.Reader {
	var decoder transform.Transformer = transform.Nop
	if e.legacy != nil {
		decoder = e.legacy.NewDecoder()
	}
	return transform.NewReader(io.NewSectionReader(file, 0, file.Size()), unicode.BOMOverride(decoder))
}

// EncodeLike returns a text in the encoding of a file, which e is [Encoding.For]. If that cannot spell the text, it
// is in UTF-8 with a byte-order mark.
func (e Encoding) EncodeLike(file *io.SectionReader, text string) []byte {
	head := make([]byte, utf8.UTFMax)
	_, _ = file.ReadAt(head, 0) // the file may be shorter
	target := e.legacy
	switch ByteOrderMark(head) {
	case "\ufeff":
		target = unicode.UTF8BOM
	case "\xff\xfe":
		target = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "\xfe\xff":
		target = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	if target == nil {
		return []byte(text)
	}
	encoded, err := target.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return []byte("\ufeff" + text)
	}
	return encoded
}

// Check refuses what [Encoding.Reader] could not decode. NULs may pad the end.
func (e Encoding) Check(text string) error {
	switch {
	case strings.Contains(strings.TrimRight(text, "\x00"), "\x00"):
		return errors.New("the file has NUL bytes, so it is binary, or UTF-16 without a byte-order mark; " +
			"save it in the UTF-8 encoding")
	case e.legacy == nil && !utf8.ValidString(text):
		return errors.New("the text is not valid UTF-8; set encoding, as an argument or under [files], to its own, " +
			"such as shift_jis or big5")
	case e.legacy != nil && strings.Contains(text, "\ufffd"):
		return fmt.Errorf("the text is not valid %s; set encoding, as an argument or under [files], to its own", e.Name)
	}
	return nil
}
