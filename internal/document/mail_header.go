package document

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/htmltable"
)

const maxHeaderBytes = 1 << 20

// A headerField is one field of a mail's header, unfolded.
type headerField struct{ name, value string }

type header []headerField

func (h header) get(name string) string {
	if i := slices.IndexFunc(h, func(f headerField) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return h[i].value
	}
	return ""
}

var fieldStart = regexp.MustCompile(`^[!-9;-~]+[ \t]*:`)

// splitMessage returns a message's or a part's header, in its order, and the body.
func splitMessage(data []byte) (h header, body []byte, _ error) {
	var values []*strings.Builder
	for body = data; len(body) > 0; {
		line, rest, _ := bytes.Cut(body, []byte("\n"))
		line = bytes.TrimRight(line, "\r")
		isFolded := len(h) > 0 && len(line) > 0 && (line[0] == ' ' || line[0] == '\t')
		if len(line) == 0 {
			body = rest
		}
		if !isFolded && !fieldStart.Match(line) {
			break
		}
		if !isFolded {
			var name []byte
			name, line, _ = bytes.Cut(line, []byte(":"))
			h = append(h, headerField{name: string(bytes.TrimSpace(name))})
			values = append(values, &strings.Builder{})
		}
		values[len(values)-1].Write(line)
		body = rest
		if len(data)-len(body) > maxHeaderBytes {
			return nil, nil, errors.New("the mail's header is longer than 1 MiB")
		}
	}
	for i := range h {
		h[i].value = strings.TrimSpace(values[i].String())
	}
	return h, body, nil
}

// isMail reports whether a file starts with a mail's header.
func isMail(head []byte) bool {
	h, _, _ := splitMessage(head)
	hasMIME := h.get("MIME-Version") != "" || h.get("Content-Transfer-Encoding") != ""
	return hasMIME && len(h) > 2 || h.get("From") != "" && h.get("Message-ID") != ""
}

var words = &mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	text, err := htmltable.DecodeCharset(data, charset)
	return strings.NewReader(text), err
}}

var (
	encodedWord    = regexp.MustCompile(`=\?[^?\s]+\?[BbQq]\?`)
	errHeaderField = errors.New("its encoding is damaged or not known")
)

// decodeField returns a field's text, without its encoded words.
func (r *reader) decodeField(value string) (string, error) {
	if !utf8.ValidString(value) || strings.Contains(value, "\x1b") {
		var err error
		if value, err = r.decodeBody([]byte(value), ""); err != nil {
			return "", errHeaderField
		}
	}
	text, err := words.DecodeHeader(value)
	if err != nil || encodedWord.MatchString(text) || !utf8.ValidString(text) {
		return "", errHeaderField
	}
	return text, nil
}

var (
	addressFields = setOf("from to cc bcc reply-to sender resent-from resent-to resent-cc disposition-notification-to")
	shownFields   = setOf("subject date organization comments keywords")
	// opaqueValue matches signatures and the like, which could hold anything.
	opaqueValue = regexp.MustCompile(`[A-Za-z0-9+/]{60}|; ?b[h]?=|keydata=`)
)

// readHeader adds a message's fields, less those on its content. It returns them as the edits leave them.
func (r *reader) readHeader(h header) (edited func() header) {
	var fields []func() headerField
	for _, f := range h {
		key := strings.ToLower(f.name)
		isShown := addressFields[key] || shownFields[key]
		if strings.HasPrefix(key, "content-") || !isShown && !r.isRewriting() {
			continue
		}
		if list := r.readAddresses(f); list != nil {
			fields = append(fields, list)
			continue
		}
		text, err := r.decodeField(f.value)
		if err != nil {
			r.withhold("the field "+f.name, err)
			continue
		}
		if !isShown && !r.isRestoring() && opaqueValue.MatchString(text) {
			continue
		}
		r.field(f.name, line{{text: text, set: func(s string) { text = s }}})
		fields = append(fields, func() headerField { return headerField{f.name, mime.QEncoding.Encode("utf-8", text)} })
	}
	return func() (out header) {
		for _, field := range fields {
			out = append(out, field())
		}
		return out
	}
}

// maskedDomain follows a token that stands for a whole address, so that mail programs can read the field.
const maskedDomain = "@masked.invalid"

// readAddresses returns nil for a field that is no list of addresses.
func (r *reader) readAddresses(f headerField) func() headerField {
	if !addressFields[strings.ToLower(f.name)] {
		return nil
	}
	list, err := (&mail.AddressParser{WordDecoder: words}).ParseList(f.value)
	if err != nil || len(list) == 0 {
		return nil
	}
	var l line
	for i, a := range list {
		// Many programs put encoded words inside quotes, where the standard leaves them alone.
		if a.Name, err = r.decodeField(a.Name); err != nil {
			return nil
		}
		a.Address = strings.TrimSuffix(a.Address, maskedDomain)
		if i > 0 {
			l = append(l, piece{text: ", "})
		}
		if a.Name != "" {
			l = append(l, piece{a.Name, func(s string) { a.Name = s }, person}, piece{text: " "})
		}
		l = append(l, piece{text: "("}, piece{text: a.Address, set: func(s string) { a.Address = s }}, piece{text: ")"})
	}
	r.paragraph(f.name+": ", l)
	return func() headerField {
		spelled := make([]string, len(list))
		for i, a := range list {
			a.Address = strings.Join(strings.FieldsFunc(a.Address, unicode.IsControl), "")
			if !strings.Contains(a.Address, "@") {
				a.Address += maskedDomain
			}
			spelled[i] = a.String()
		}
		return headerField{f.name, strings.Join(spelled, ", ")}
	}
}

var (
	looseParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;]*))`)
	// extendedValue is a parameter's value with its charset, as in ISO-2022-JP'ja'%1B%24B….
	extendedValue = regexp.MustCompile(`^([\w-]*)'[\w-]*'(.*)$`)
)

// parseContentField reads Content-Type or Content-Disposition. Package mime refuses what many mail programs write,
// and drops a file's name that is not in UTF-8.
func parseContentField(value string) (kind string, parameters map[string]string) {
	kind, _, _ = strings.Cut(value, ";")
	parameters = map[string]string{}
	isExtended := map[string]bool{}
	for _, m := range looseParameter.FindAllStringSubmatch(value, -1) {
		name, _, isContinued := strings.Cut(strings.ToLower(m[1]), "*")
		if !isContinued && parameters[name] != "" {
			continue
		}
		if isContinued && !isExtended[name] && !strings.ContainsAny(m[1], "123456789") {
			parameters[name] = ""
		}
		parameters[name] += m[2] + strings.TrimSpace(m[3])
		isExtended[name] = isExtended[name] || strings.HasSuffix(m[1], "*")
	}
	for name := range isExtended {
		if m := extendedValue.FindStringSubmatch(parameters[name]); m != nil && isExtended[name] {
			raw, _ := url.PathUnescape(m[2])
			parameters[name], _ = htmltable.DecodeCharset([]byte(raw), cmp.Or(m[1], "utf-8")) // else it has no name
		}
	}
	return strings.ToLower(strings.TrimSpace(kind)), parameters
}
