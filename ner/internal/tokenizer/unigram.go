package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// unknownPenalty is how far below the rarest piece an unknown character scores.
const unknownPenalty = 10

// unigram takes the likeliest way to cut a word into pieces.
type unigram struct {
	ids          map[string]int32
	scores       []float64
	unknown      int32
	rarest       float64
	longest      int
	byteFallback bool
}

func newUnigram(file modelFile) (wordModel, error) {
	var pieces [][2]any
	if err := json.Unmarshal(file.Vocab, &pieces); err != nil {
		return nil, err
	}
	if file.UnknownID == nil {
		return nil, errors.New("the Unigram model lacks unk_id")
	}
	m := &unigram{ids: make(map[string]int32, len(pieces)), unknown: *file.UnknownID, byteFallback: file.ByteFallback}
	for id, entry := range pieces {
		piece, _ := entry[0].(string)
		score, _ := entry[1].(float64)
		m.ids[piece] = int32(id)
		m.scores = append(m.scores, score)
		m.rarest = min(m.rarest, score)
		m.longest = max(m.longest, utf8.RuneCountInString(piece))
	}
	return m, nil
}

func (m *unigram) encode(out []Token, word chars) []Token {
	// best[i] is the last piece of the likeliest cut of word[:i].
	type cut struct {
		score   float64
		start   int
		id      int32
		reached bool
	}
	best := make([]cut, len(word)+1)
	offer := func(start, end int, id int32, score float64) {
		score += best[start].score
		if !best[end].reached || score > best[end].score {
			best[end] = cut{score, start, id, true}
		}
	}
	text := word.String()
	for start := range word {
		size := 0
		for end := start + 1; end <= min(len(word), start+m.longest); end++ {
			size += utf8.RuneLen(word[end-1].r)
			if id, ok := m.ids[text[:size]]; ok {
				offer(start, end, id, m.scores[id])
			} else if end == start+1 {
				offer(start, end, m.unknown, m.rarest-unknownPenalty)
			}
		}
		text = text[utf8.RuneLen(word[start].r):]
	}
	before := len(out)
	for end := len(word); end > 0; {
		start := best[end].start
		id := best[end].id
		for id == m.unknown && start > 0 && best[start].id == m.unknown {
			start = best[start].start
		}
		out = m.appendBackwards(out, word[start:end], id)
		end = start
	}
	slices.Reverse(out[before:])
	return out
}

func (m *unigram) appendBackwards(out []Token, piece chars, id int32) []Token {
	if id != m.unknown || !m.byteFallback {
		return append(out, piece.token(id))
	}
	before := len(out)
	for _, b := range slices.Backward([]byte(piece.String())) {
		byteID, ok := m.ids[fmt.Sprintf("<0x%02X>", b)]
		if !ok {
			return append(out[:before], piece.token(id))
		}
		out = append(out, piece.token(byteID))
	}
	return out
}
