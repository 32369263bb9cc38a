package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// readSetCommands reads the commands whose words are keys and values in turn: Redis's HSET, and `aws configure set`
// and its like.
func readSetCommands(text string, sink *Sink) {
	var words []cell
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		if line := text[start:end]; strings.Contains(line, "set ") || strings.Contains(line, "SET ") {
			words = splitWords(words[:0], text, cell{start, start + len(strings.TrimRight(line, "\r"))})
			readSetWords(text, words, sink)
		}
		start = end + 1
	}
}

func readSetWords(text string, words []cell, sink *Sink) {
	for i := 0; i+2 < len(words); i++ {
		switch strings.TrimLeft(strings.ToLower(words[i].in(text)), "`$") {
		case "hset", "hmset":
			for i += 2; i+1 < len(words); i += 2 {
				addWord(text, words[i], words[i+1], sink)
			}
		case "config", "configure":
			if words[i+1].in(text) == "set" && i+3 < len(words) {
				addWord(text, words[i+2], words[i+3], sink)
			}
		}
	}
}

// addWord adds a word under the one before it. A value in quotes is left to [readArguments].
func addWord(text string, key, value cell, sink *Sink) {
	word := strings.TrimRight(value.in(text), "`")
	if !isExpression(word) && !isQuote(word[0]) {
		f := Field{Key: sink.Key(nil, key.in(text)), Start: value.start, End: value.start + len(word), Syntax: scan.Setting}
		sink.Add(f)
	}
}
