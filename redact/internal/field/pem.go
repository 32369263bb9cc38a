package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// pemKey is what each line of a private key is read as standing under.
const pemKey = "pem private key"

const (
	// fullPEMLine is the least that a line before a key's last one has.
	fullPEMLine = 40
	// mostPEMLines is more than an RSA key of 16,384 bits has.
	mostPEMLines = 256
)

var base64Bytes = newByteSet(alphanumerics + "+/=")

// readPEM reads the lines of a private key one by one, so that it is found behind line numbers, in a diff,
// as strings joined in code, and where its first or last lines were cut off.
func readPEM(text string, sink *Sink) {
	key := sink.Key(nil, pemKey)
	done := 0
	for at := 0; ; {
		found := strings.Index(text[at:], "PRIVATE KEY")
		if found < 0 {
			return
		}
		at += found
		start := lineStart(text, at, longestPath)
		end := indexFrom(text, at, '\n')
		switch marker := text[start:at]; {
		case strings.Contains(marker, "BEGIN "):
			done = readPEMDown(text, end, key, sink)
		case strings.Contains(marker, "END "):
			readPEMUp(text, done, start, key, sink)
			done = end
		}
		at = max(end, done)
	}
}

// readPEMDown reads the lines after the one that ends at an offset, and returns where the last of them ends.
func readPEMDown(text string, at int, key *scan.Key, sink *Sink) int {
	headers := 0
	for lines := 0; at < len(text); {
		end := indexFrom(text, at+1, '\n')
		f := pemLine(text, at+1, end, key)
		line := text[at+1 : end]
		switch length := f.End - f.Start; {
		case length >= fullPEMLine:
			sink.Add(f)
			lines++
		case length > 0 && (lines > 0 || length >= 16 || strings.HasSuffix(text[:f.End], "=")):
			if lines == 0 || isLastPEMLine(text, f, end) {
				sink.Add(f)
			}
			return end
		case lines == 0 && headers < 4 && !strings.Contains(line, "PRIVATE KEY") && isPEMHeader(line):
			headers++
		default:
			return at
		}
		at = end
	}
	return at
}

// isPEMHeader recognises Proc-Type: and its like, and the empty line after them.
func isPEMHeader(line string) bool {
	line = line[toolPrefix(line, true):]
	return strings.Contains(line, ": ") || markerBytes.skip(line, 0) >= len(strings.TrimRight(line, "\r"))
}

// isLastPEMLine tells the short line that ends a key from a word that follows a key that was cut off.
func isLastPEMLine(text string, f Field, end int) bool {
	value := text[f.Start:f.End]
	return !scan.IsOrdinary(value) || strings.Contains(text[end:min(end+longestPath, len(text))], "-END ")
}

// readPEMUp reads the lines before the one that starts at an offset, as far back as floor.
func readPEMUp(text string, floor, at int, key *scan.Key, sink *Sink) {
	for lines := 0; at-1 > floor && lines < mostPEMLines; lines++ {
		start := lineStart(text, at-1, 2*longestPath)
		f := pemLine(text, start, at-1, key)
		if f.Start == f.End || lines > 0 && f.End-f.Start < fullPEMLine && !scan.IsRandom(text[f.Start:f.End]) {
			return
		}
		sink.Add(f)
		at = start
	}
}

// pemLine returns the base64 in a line. The range is empty if the line has anything else but a margin and quotes.
func pemLine(text string, start, end int, key *scan.Key) Field {
	line := strings.TrimRight(text[start:end], " \t\r\"'`,;\\")
	if cut := strings.LastIndex(line, `\n`); cut >= 0 && strings.Trim(line[cut+2:], `"' +.`) == "" {
		line = strings.TrimSuffix(line[:cut], `\r`)
	} else if hasAnySuffix(line, `" +`, `' +`) {
		line = line[:len(line)-len(`" +`)]
	}
	from := len(line)
	for from > 0 && base64Bytes[line[from-1]] {
		from--
	}
	// The plus sign of a diff is in base64's alphabet, but makes the line one too long.
	if (len(line)-from)%4 == 1 && line[from] == '+' || len(line)-from == len("+")+70 && line[from] == '+' {
		from++
	}
	lead := line[:from]
	lead = strings.Trim(lead[toolPrefix(lead, true):], " \t+-<>#/*\"'`")
	if lead != "" && !hasAnySuffix(lead, "|", ":", "]", ")") || len(line)-from < fullPEMLine && hasAnySuffix(lead, ":") {
		from = len(line)
	}
	return Field{Key: key, Start: start + from, End: start + len(line), Syntax: scan.Quoted}
}
