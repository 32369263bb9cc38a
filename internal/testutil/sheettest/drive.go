package sheettest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"html"
	"io"
	"mime"
	"mime/quotedprintable"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/internal/token"
)

// Drive returns a folder of files that other programs wrote, with values planted in every part.
// Those in its folder "unreadable" have a part that cannot be inspected.
func Drive(t testing.TB) string {
	return filepath.Join(testenv.Root(t), "internal", "document", "testdata", "drive")
}

// CheckNothingPlanted fails the test for each of the [Drive]'s values that some data holds, at any depth of ZIP, gzip
// or a mail's encodings. It shares no code with the readers.
func CheckNothingPlanted(t testing.TB, name string, data []byte) {
	t.Helper()
	list, err := os.ReadFile(filepath.Join(Drive(t), "..", "planted.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for place, text := range Unpack(name, data) {
		text = strings.ToLower(withoutTokens(place + "\n" + html.UnescapeString(text) + anyTag.ReplaceAllString(text, "")))
		for value := range strings.FieldsSeq(strings.ToLower(string(list))) {
			if at := strings.Index(text, value); at >= 0 {
				t.Errorf("%s has %s: %q", place, value, text[max(at-60, 0):min(at+60, len(text))])
			}
		}
	}
}

var (
	anyTag      = regexp.MustCompile(`<[^<>]*>`)
	base64Lines = regexp.MustCompile(`(?m)(?:^[A-Za-z0-9+/]{8,}={0,2}\r?\n)+(?:^[A-Za-z0-9+/=]+\r?$)?`)
	// digest matches a mail's boundary and the like, whose digits could spell part of a phone number.
	digest = regexp.MustCompile(`[0-9a-f]{32}|Masked_[0-9a-f]{8}`)
)

func withoutTokens(text string) string {
	var out strings.Builder
	done := 0
	for start, m := range token.Exact(text) {
		out.WriteString(text[done:start] + " ")
		done = start + m.Len
	}
	return digest.ReplaceAllString(out.String()+text[done:], " ")
}

// Unpack returns the texts inside some data, by their places.
func Unpack(name string, data []byte) map[string]string {
	texts := map[string]string{}
	unpack(texts, name, data)
	return texts
}

func unpack(texts map[string]string, name string, data []byte) {
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil && data[0] == 'P' {
		for _, member := range archive.File {
			if source, err := member.Open(); err == nil {
				inner, _ := io.ReadAll(source)
				unpack(texts, name+"!"+member.Name, inner)
			}
		}
		return
	}
	if source, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		inner, _ := io.ReadAll(source)
		unpack(texts, name+"!", inner)
		return
	}
	texts[name] = string(data)
	if !bytes.Contains(data, []byte("Content-Transfer-Encoding")) {
		return
	}
	for _, block := range base64Lines.FindAll(data, -1) {
		name += "+"
		inner, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(block)), ""))
		unpack(texts, name, inner)
	}
	rest := base64Lines.ReplaceAll(data, nil)
	header, _ := new(mime.WordDecoder).DecodeHeader(string(rest))
	printable, _ := io.ReadAll(quotedprintable.NewReader(bytes.NewReader(rest)))
	texts[strings.TrimRight(name, "+")] = string(rest) + header + string(printable)
}
