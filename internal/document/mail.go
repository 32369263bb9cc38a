package document

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/htmltable"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

// The limits of one message.
const (
	maxPartDepth = 32
	maxParts     = 10000
)

var (
	errNotMail   = errors.New("the file does not start with a mail's header")
	errTransfer  = errors.New("its transfer encoding is damaged or not known")
	errEncrypted = errors.New("it is encrypted")
	errEncoded   = errors.New("it is encoded, and cannot be inspected")
)

// An entity is a message or one of its parts, ready to be written.
type entity struct {
	header header
	body   []byte
}

func (e entity) appendTo(out []byte) []byte {
	for _, f := range e.header {
		folded := f.value
		if len(folded) > 900 { // a line may have 998 bytes
			folded = strings.ReplaceAll(folded, " ", "\n ")
		}
		out = append(out, f.name+": "+folded+"\n"...)
	}
	return append(append(out, '\n'), e.body...)
}

// An entityWriter returns an entity as the edits leave it.
type entityWriter func() entity

// A mailReader reads one message.
type mailReader struct {
	*reader
	parts int
	// plainWords are those of the latest plain text, which an HTML alternative need not repeat.
	plainWords map[string]bool
}

func (r *reader) readMail(data []byte) writer {
	write := r.readMessage(data)
	return func() ([]byte, error) { return withLineEndsOf(data, write().appendTo(nil)), nil }
}

// withoutLoneCRs mends the line ends of a mail whose first line ends in a CR alone, which would else be all one field.
func withoutLoneCRs(data []byte) []byte {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if !bytes.Contains(bytes.TrimRight(first, "\r"), []byte("\r")) {
		return data
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

func withLineEndsOf(original, copied []byte) []byte {
	if first, _, _ := bytes.Cut(original, []byte("\n")); !bytes.HasSuffix(first, []byte("\r")) {
		return copied
	}
	return bytes.ReplaceAll(copied, []byte("\n"), []byte("\r\n"))
}

var (
	mailboxStart = regexp.MustCompile(`\AFrom \S[^\n]*\d\d:\d\d[^\n]*\n[!-9;-~]+:`)
	separator    = regexp.MustCompile(`^From [^\n]*\n[!-9;-~]+:`)
	escapedFrom  = regexp.MustCompile(`(?m)^>(>*From )`)
	bareFrom     = regexp.MustCompile(`(?m)^(>*From )`)
)

func (r *reader) readMailbox(data []byte) writer {
	var writers []entityWriter
	for rest := bytes.TrimPrefix(data, []byte("\ufeff")); len(rest) > 0 && r.err == nil; {
		if bytes.HasPrefix(rest, []byte("From ")) {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		message := rest[:endOfMessage(rest)]
		rest = rest[len(message):]
		r.startPage("Message", len(writers)+1)
		if bytes.Contains(message, []byte(">From ")) {
			message = escapedFrom.ReplaceAll(message, []byte("$1"))
		}
		writers = append(writers, r.readMessage(message))
	}
	return func() ([]byte, error) {
		var out []byte
		for _, write := range writers {
			out = append(out, "From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"...)
			out = append(out, bareFrom.ReplaceAll(bytes.TrimRight(write().appendTo(nil), "\n"), []byte(">$1"))...)
			out = append(out, "\n\n"...)
		}
		return withLineEndsOf(data, out), nil
	}
}

func endOfMessage(data []byte) int {
	for end := 0; ; {
		skip := bytes.Index(data[end:], []byte("\nFrom "))
		if skip < 0 {
			return len(data)
		}
		end += skip + 1
		if separator.Match(data[end:min(end+1024, len(data))]) {
			return end
		}
	}
}

func (r *reader) readMessage(data []byte) entityWriter {
	h, body, err := splitMessage(bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\ufeff")), "\r\n"))
	r.fail(err)
	if len(h) == 0 {
		r.fail(errNotMail)
	}
	fields := r.readHeader(h)
	content := (&mailReader{reader: r}).readEntity(h, body, "text/plain", 0)
	return func() entity {
		e := content()
		own := fields()
		if own.get("MIME-Version") == "" {
			own = append(own, headerField{"MIME-Version", "1.0"})
		}
		e.header = append(own, e.header...)
		return e
	}
}

func (m *mailReader) readEntity(h header, body []byte, defaultType string, depth int) entityWriter {
	m.parts++
	if depth > maxPartDepth || m.parts > maxParts {
		m.fail(fmt.Errorf("the mail has more than %d parts, or nests them more than %d deep", maxParts, maxPartDepth))
	}
	if m.err != nil {
		return nil
	}
	kind, parameters := parseContentField(h.get("Content-Type"))
	kind = cmp.Or(kind, defaultType)
	disposition, attributes := parseContentField(h.get("Content-Disposition"))
	name, _ := m.decodeField(cmp.Or(attributes["filename"], parameters["name"])) // it can do without a name
	body, err := decodeTransfer(body, h.get("Content-Transfer-Encoding"))
	switch {
	case err != nil:
		return m.withheld(cmp.Or(name, "a part of the mail"), err)
	case kind == "multipart/encrypted" || strings.HasSuffix(kind, "pkcs7-mime"):
		return m.withheld("the mail's content", errEncrypted)
	case strings.HasPrefix(kind, "multipart/"):
		return m.readMultipart(kind, parameters["boundary"], body, depth)
	case name == "" && disposition != "attachment" && (kind == "text/plain" || kind == "text/html"):
		return m.readText(kind, parameters, body)
	}
	return m.readAttachment(h, kind, parameters["charset"], name, body)
}

func decodeTransfer(body []byte, encoding string) ([]byte, error) {
	var decoded []byte
	var err error
	switch strings.ToLower(strings.Trim(encoding, ` "`)) {
	case "", "7bit", "8bit", "binary":
		return body, nil
	case "quoted-printable":
		decoded, err = io.ReadAll(quotedprintable.NewReader(bytes.NewReader(body)))
	case "base64":
		digits := bytes.TrimRight(bytes.Join(bytes.Fields(body), nil), "=")
		decoded, err = base64.RawStdEncoding.AppendDecode(nil, digits)
	default:
		err = errTransfer
	}
	if err != nil {
		return nil, errTransfer
	}
	return decoded, nil
}

// withheld puts a note in the place of a part.
func (m *mailReader) withheld(what string, why error) entityWriter {
	m.withhold(what, why)
	return leftOut
}

func leftOut() entity { return textEntity("text/plain", "[A part of this mail was left out.]\n") }

func (m *mailReader) readMultipart(kind, boundary string, body []byte, depth int) entityWriter {
	parts := splitMultipart(body, boundary)
	if parts == nil {
		return m.withheld("a part of the mail", errors.New("its boundary is missing"))
	}
	defaultType := "text/plain"
	if kind == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	var writers []entityWriter
	for _, part := range parts {
		h, body, err := splitMessage(part)
		m.fail(err)
		writers = append(writers, m.readEntity(h, body, defaultType, depth+1))
	}
	if kind != "multipart/alternative" && kind != "multipart/related" {
		kind = "multipart/mixed"
	}
	return func() entity {
		entities := make([][]byte, len(writers))
		for i, write := range writers {
			entities[i] = write().appendTo(nil)
		}
		boundary := fmt.Sprintf("=_%x", sha256.Sum256(bytes.Join(entities, nil)))[:34] // so no part has it
		var out []byte
		for _, e := range entities {
			out = fmt.Appendf(out, "--%s\n%s\n", boundary, e)
		}
		return entity{
			header{{"Content-Type", mime.FormatMediaType(kind, map[string]string{"boundary": boundary})}},
			fmt.Appendf(out, "--%s--\n", boundary),
		}
	}
}

// splitMultipart returns the parts, without what stands before the first or after the last, which no program shows.
func splitMultipart(body []byte, boundary string) (parts [][]byte) {
	start := -1
	offset := 0
	for line := range bytes.Lines(body) {
		rest, isDelimiter := bytes.CutPrefix(line, []byte("--"+boundary))
		rest = bytes.TrimSpace(rest)
		if isDelimiter && boundary != "" && (len(rest) == 0 || string(rest) == "--") {
			if start >= 0 {
				part := bytes.TrimSuffix(body[start:offset], []byte("\n"))
				parts = append(parts, bytes.TrimSuffix(part, []byte("\r")))
			}
			if len(rest) > 0 {
				return parts
			}
			start = offset + len(line)
		}
		offset += len(line)
	}
	if start >= 0 {
		parts = append(parts, body[start:])
	}
	return parts
}

// decodeBody returns a text by the charset that it declares, or else by the file's encoding.
func (r *reader) decodeBody(body []byte, charset string) (string, error) {
	isJIS := bytes.Contains(body, []byte("\x1b$"))
	switch {
	case isJIS:
		return htmltable.DecodeCharset(body, "iso-2022-jp")
	case utf8.Valid(body) && !strings.HasPrefix(strings.ToLower(charset), "utf-7") || sheet.ByteOrderMark(body) != "":
		return sheet.ReadText(table.Section(body), "")
	case charset == "" || strings.EqualFold(charset, "us-ascii"):
		return sheet.ReadText(table.Section(body), r.file.Encoding)
	}
	return htmltable.DecodeCharset(body, charset)
}

// encodedBlock matches base64 or uuencode in a text, as in a mail that was forwarded as its source.
var encodedBlock = regexp.MustCompile(`(?m)(?:^[> ]*[A-Za-z0-9+/]{60,}={0,2}\n){2,}(?:^[> ]*[A-Za-z0-9+/]+={0,2}$\n?)?|` +
	`^begin \d{3} .*\n(?:[ -` + "`" + `]*\n)+end$`)

var flowedBreak = regexp.MustCompile(`([^\n-] )\n(?:>+ ?| )?`)

func (m *mailReader) readText(kind string, parameters map[string]string, body []byte) entityWriter {
	content, err := m.decodeBody(body, parameters["charset"])
	if err != nil {
		return m.withheld("the mail's text", err)
	}
	content = strings.ReplaceAll(content, "\r\n", "\n")
	if !m.isRestoring() && mayHaveEncodedBlock(content) {
		content = encodedBlock.ReplaceAllStringFunc(content, func(string) string {
			m.withhold("a block in the mail's text", errEncoded)
			return "[An encoded block was left out.]\n"
		})
	}
	if kind == "text/html" {
		return m.readHTMLBody(content)
	}
	if strings.EqualFold(parameters["format"], "flowed") { // a space at a line's end says that the line goes on
		content = flowedBreak.ReplaceAllStringFunc(content, func(match string) string {
			kept, _, _ := strings.Cut(match, "\n")
			if strings.EqualFold(parameters["delsp"], "yes") {
				return strings.TrimSuffix(kept, " ")
			}
			return kept
		})
	}
	m.plainWords = map[string]bool{}
	for word := range strings.FieldsSeq(content) {
		m.plainWords[word] = true
	}
	edited := m.readBody(content)
	return func() entity { return textEntity(kind, edited()) }
}

func mayHaveEncodedBlock(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, "> ")
		if strings.HasPrefix(line, "begin ") || len(line) > 60 && !strings.Contains(line, " ") {
			return true
		}
	}
	return false
}

var anyTag = regexp.MustCompile(`<[^<>]*>`)

func (m *mailReader) readHTMLBody(page string) entityWriter {
	if !m.isRewriting() && m.plainWords != nil && !strings.Contains(page, "<table") {
		isNew := func(word string) bool { return !m.plainWords[word] }
		if !slices.ContainsFunc(strings.Fields(anyTag.ReplaceAllString(page, " ")), isNew) {
			return nil
		}
	}
	render := m.readHTML(page)
	return func() entity {
		out, err := render()
		m.fail(err)
		return textEntity("text/html", string(out))
	}
}

func textEntity(kind, content string) entity {
	e := entity{header{{"Content-Type", kind + "; charset=utf-8"}, {"Content-Transfer-Encoding", "8bit"}}, []byte(content)}
	for line := range strings.Lines(content) {
		if len(line) > 990 || strings.ContainsAny(line, "\r\x00") {
			e.header[1].value = "base64"
			e.body = base64Lines(e.body)
			break
		}
	}
	return e
}

func base64Lines(data []byte) (out []byte) {
	const bytesInLine = 57
	for chunk := range slices.Chunk(data, bytesInLine) {
		out = append(base64.StdEncoding.AppendEncode(out, chunk), '\n')
	}
	return out
}

// extensions name the attachments that have no name, or one that does not say what they are.
var extensions = map[string]string{
	"message/rfc822": ".eml", "application/pdf": ".pdf", "text/csv": ".csv", "text/html": ".html", "text/plain": ".txt",
	"text/calendar": ".ics", "text/vcard": ".vcf", "text/x-vcard": ".vcf", "application/json": ".json",
	"application/zip": ".zip", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}

var validType = regexp.MustCompile(`^[a-z]+/[a-z0-9.+-]+$`)

func (m *mailReader) readAttachment(h header, kind, charset, name string, body []byte) entityWriter {
	name = cmp.Or(baseName(name), "attachment")
	if sheet.Extension(name) == "" || kind == "message/rfc822" && Named(name) != Mail {
		name += extensions[kind]
	}
	isText := strings.HasPrefix(kind, "text/") && charset != "" && !sheet.IsBook(name)
	encoding := ""
	if isText {
		content, err := m.decodeBody(body, charset)
		if err != nil {
			return m.withheld(name, err)
		}
		body = []byte(content)
		encoding = "utf-8"
	}
	if extension := sheet.Extension(name); extension == ".ics" || extension == ".vcf" { // their lines are folded anywhere
		body = []byte(strings.NewReplacer("\r\n ", "", "\n ", "").Replace(string(body)))
	}
	if !m.isRewriting() {
		m.readAttached("Attachment", name, body, encoding)
		return nil
	}
	copied, ok := m.rewriteAttached(name, body, encoding)
	if !ok {
		return leftOut
	}
	name, err := m.editor.Name(name)
	m.fail(err)
	if copied.Suffix != "" || !validType.MatchString(kind) {
		kind = "application/octet-stream"
	}
	e := entity{body: base64Lines(copied.Data), header: header{
		{"Content-Type", kind},
		{"Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + copied.Suffix})},
		{"Content-Transfer-Encoding", "base64"},
	}}
	switch {
	case kind == "message/rfc822": // which may not be encoded
		e.header[2].value = "8bit"
		e.body = bytes.ReplaceAll(copied.Data, []byte("\r\n"), []byte("\n"))
	case isText:
		e.header[0].value += "; charset=utf-8"
	case Named(name) == Image && h.get("Content-ID") != "":
		e.header = append(e.header, headerField{"Content-ID", m.edit(strings.ToValidUTF8(h.get("Content-ID"), ""))})
	}
	return func() entity { return e }
}
