package tokenizer

import (
	"errors"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// wordPiece takes the longest piece that it knows, again and again.
type wordPiece struct {
	vocabulary       map[string]int32
	prefix           string
	unknown          int32
	maxWord, longest int
}

func newWordPiece(file modelFile) (wordModel, error) {
	m := &wordPiece{prefix: file.Prefix, maxWord: file.MaxWord}
	if err := json.Unmarshal(file.Vocab, &m.vocabulary); err != nil {
		return nil, err
	}
	for piece := range m.vocabulary {
		m.longest = max(m.longest, utf8.RuneCountInString(piece))
	}
	var ok bool
	if m.unknown, ok = m.vocabulary[file.Unknown]; !ok {
		return nil, errors.New("the vocabulary lacks its unk_token")
	}
	return m, nil
}

func (m *wordPiece) encode(out []Token, word chars) []Token {
	before := len(out)
	prefix := ""
	for rest := word; len(rest) > 0; prefix = m.prefix {
		size := min(len(rest), m.longest)
		for piece := prefix + rest[:size].String(); size > 0; size-- {
			if id, ok := m.vocabulary[piece]; ok {
				out = append(out, rest[:size].token(id))
				break
			}
			piece = piece[:len(piece)-utf8.RuneLen(rest[size-1].r)]
		}
		if size == 0 || len(word) > m.maxWord {
			return append(out[:before], word.token(m.unknown))
		}
		rest = rest[size:]
	}
	return out
}
