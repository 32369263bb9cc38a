package field

import "strings"

var (
	digits    = newByteSet("0123456789")
	pathBytes = newByteSet(alphanumerics + "_./\\-@~")
	// markerBytes start a line of a diff, a quotation, a list or a comment.
	markerBytes = newByteSet(" \t+->*#/")
)

// fileSuffixes tell grep's users.csv: from the key db.password:.
var fileSuffixes = wordSet(`csv tsv txt log md json jsonl yaml yml toml ini cfg conf env properties xml html sql pem
	vcf ldif tf tfvars sh py go js ts rb rs java php`)

// skipToolPrefix returns the length of what a tool put before a line: its number, grep's file name, or
// the time or the service of a container's log.
func skipToolPrefix(line string) int { return toolPrefix(line, false) }

// toolPrefix is [skipToolPrefix]. Where a prefix is expected, it also takes those that could be data, such as
// the 2: of 2:7,Lee.
func toolPrefix(line string, isExpected bool) int {
	start := skipBlanks(line, 0)
	if byteAt(line, start) == 'L' && isDigit(byteAt(line, start+1)) {
		start++
	}
	if end := digits.skip(line, start); end > start {
		if after := numberSeparator(line[end:], isExpected); after > 0 {
			return end + after
		}
	}
	if length := logPrefix(line); length > 0 {
		return length
	}
	return grepPrefix(line)
}

var timeBytes = newByteSet("0123456789-:.T")

// logPrefix returns the length of Docker Compose's `web-1  | `, or of a time with more digits than a program's own
// log gives it, as Docker, Kubernetes and GitHub Actions add one.
func logPrefix(line string) int {
	if isDigit(byteAt(line, 0)) {
		end := timeBytes.skip(line, 0)
		if end >= len("2006-01-02T15:04:05.0000000") && strings.HasPrefix(line[end:], "Z ") {
			return end + len("Z ")
		}
		return 0
	}
	end := keyBytes.skip(line[:min(len(line), longestLabel)], 0)
	isReplica := isDigit(byteAt(line, end-1)) && (byteAt(line, end-2) == '-' || byteAt(line, end-2) == '_')
	if bar := skipBlanks(line, end); isReplica && bar > end+1 && strings.HasPrefix(line[bar:], "| ") {
		return bar + len("| ")
	}
	return 0
}

// numberSeparator returns the length of what parts a line's number from its text.
func numberSeparator(rest string, isExpected bool) int {
	switch c := byteAt(rest, 0); c {
	case '\t':
		return 1
	case ':', '-':
		if isExpected || !isDigit(byteAt(rest, 1)) {
			return 1
		}
	case '|', ' ', "→"[0]:
		for _, separator := range [...]string{"→", "| ", "|", " | ", " │ ", "│"} {
			if strings.HasPrefix(rest, separator) {
				return len(separator)
			}
		}
		if c == ' ' && (isExpected || byteAt(rest, 1) == ' ') {
			return 1
		}
	}
	return 0
}

// longestPath bounds the search for a file name.
const longestPath = 256

// grepPrefix returns the length of path:12:, path-12- or path:.
func grepPrefix(line string) int {
	end := pathBytes.skip(line[:min(len(line), longestPath)], 0)
	if end < len("a.c") {
		return 0
	}
	path := line[:end]
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 && !strings.Contains(path, "/") {
		return 0
	}
	if byteAt(line, end) == ':' {
		if number := digits.skip(line, end+1); number > end+1 && byteAt(line, number) == ':' && !isDigit(line[0]) {
			return number + 1
		}
		if fileSuffixes[path[dot+1:]] && byteAt(line, end+1) != '/' {
			return end + 1
		}
	}
	// In a line of context the text follows a hyphen, and so may seem to be part of the path.
	for at := range len(path) {
		if path[at] != '-' || !isDigit(byteAt(path, at+1)) {
			continue
		}
		number := digits.skip(path, at+1)
		if byteAt(path, number) == '-' && fileSuffixes[path[strings.LastIndexByte(path[:at], '.')+1:at]] {
			return number + 1
		}
	}
	return 0
}

// A margin is what stands before each line of a block, as learnt from its first line.
type margin struct {
	hasToolPrefix bool
	isQuoted      bool // as in a reply to a mail
	isDiff        bool
}

// marginOf reads the margin of the line that starts at an offset.
func marginOf(text string, start, end int) margin {
	length := skipToolPrefix(text[start:end])
	first := byteAt(text, start+length)
	second := byteAt(text, start+length+1)
	m := margin{hasToolPrefix: length > 0, isQuoted: first == '>'}
	m.isDiff = (first == '+' || first == '-') && second != '-' && !isDigit(second)
	if first == ' ' && start > 0 && length == 0 {
		m.isDiff = strings.HasPrefix(text[lineStart(text, start-1, longestPath):], "@@ ")
	}
	return m
}

// skip returns where the text of the line at an offset starts.
func (m margin) skip(text string, at int) int {
	if m.hasToolPrefix {
		at += toolPrefix(text[at:], true)
	}
	for m.isQuoted && byteAt(text, at) == '>' {
		at++
		if byteAt(text, at) == ' ' {
			at++
		}
	}
	if c := byteAt(text, at); m.isDiff && (c == '+' || c == '-' || c == ' ') {
		at++
	}
	return at
}
