package namemodel

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// documentExtensions end the names of the files that people name after each other. Those of source files are left out.
var documentExtensions = hashSet(`pdf doc docx xls xlsx xlsm ppt pptx odt ods rtf txt csv eml msg vcf zip jpg jpeg png
	heic tif tiff mp3 mp4 m4a mov wav`)

// leastInFileName is the probability that a name needs in a file's name, where no sentence speaks for it.
const leastInFileName = 0.7

// readFileNames finds the full names in such as frank_harris_cv.pdf, which elsewhere would be an identifier.
func (f *finder) readFileNames(text string) {
	for dot := 0; ; dot++ {
		next := strings.IndexByte(text[dot:], '.')
		if next < 0 {
			return
		}
		dot += next
		if start := fileNameStart(text, dot); start < dot {
			f.readFileName(text[start:dot], start)
		}
	}
}

// fileNameStart returns the start of the document's name whose extension follows a dot, or else the dot's own offset.
func fileNameStart(text string, dot int) int {
	const (
		longestExtension = 4
		longestName      = 120
	)
	if !isLetter(byteAt(text, dot+1)) {
		return dot
	}
	extension := readWord(text[:min(dot+longestExtension+2, len(text))], dot+1)
	if !documentExtensions[extension.hash] {
		return dot
	}
	start := dot
	for start > 0 && dot-start < longestName {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !isFileNameSeparator(r) && !isCasedLetter(r) && (r < '0' || r > '9') {
			break
		}
		start -= size
	}
	return start
}

func isFileNameSeparator(r rune) bool { return r == '_' || r == '-' || r == '.' || r == '+' }

// readFileName reads a file's name as a heading, with a space for each separator and a capital for each word.
func (f *finder) readFileName(name string, offset int) {
	if !strings.ContainsFunc(name, isFileNameSeparator) {
		return
	}
	heading := []byte(name)
	for i, b := range heading {
		switch {
		case isFileNameSeparator(rune(b)):
			heading[i] = ' '
		case byteClass[b] == classLower && (i == 0 || heading[i-1] == ' '):
			heading[i] = b - 'a' + 'A'
		}
	}
	before := len(f.found)
	f.readLatin(string(heading))
	inName := slices.DeleteFunc(f.found[before:], func(s Span) bool { return !s.IsFull || s.Probability < leastInFileName })
	for i := range inName {
		inName[i].Start += offset
		inName[i].End += offset
		inName[i].IsExact = false
	}
	f.found = f.found[:before+len(inName)]
}
