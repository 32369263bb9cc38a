package ner

import (
	"math"
	"slices"

	"github.com/redactkit/redactkit/ner/internal/tokenizer"
	"github.com/redactkit/redactkit/redact"
)

// decode turns a row of logits for each token into ranges of the text.
func (s *tagSet) decode(tokens []tokenizer.Token, logits []float32) (spans []redact.Entity) {
	last := tag{place: 'O'}
	for i, id := range s.path(logits) {
		switch t := s.tags[id]; {
		case t.label == "":
		case t.continues(last):
			spans[len(spans)-1].End = int(tokens[i].End)
		default:
			span := redact.Entity{Start: int(tokens[i].Start), End: int(tokens[i].End), Label: t.label}
			spans = append(spans, span)
		}
		last = s.tags[id]
	}
	return spans
}

// path picks each token's tag. BIO models are trained on the first piece of a
// word alone, so theirs are taken as they come.
func (s *tagSet) path(logits []float32) (path []uint16) {
	if s.moves != nil && len(logits) > 0 {
		return s.viterbi(logits)
	}
	for row := range slices.Chunk(logits, len(s.tags)) {
		path = append(path, uint16(slices.Index(row, slices.Max(row))))
	}
	return path
}

// viterbi finds the likeliest path in which every entity begins and ends. Ties
// go to the lowest tag. Log-softmax would lower all of a row alike, and so
// changes no path.
func (s *tagSet) viterbi(logits []float32) []uint16 {
	width := len(s.tags)
	never := math.Inf(-1)
	scores := make([]float64, width)
	next := make([]float64, width)
	for id, t := range s.tags {
		scores[id] = float64(logits[id])
		if t.needsStart() {
			scores[id] = never
		}
	}
	back := make([]uint16, len(logits))
	for row := width; row < len(logits); row += width {
		for id, moves := range s.moves {
			best := never
			for _, m := range moves {
				if score := scores[m.from] + m.bias; score > best {
					best = score
					back[row+id] = m.from
				}
			}
			next[id] = best + float64(logits[row+id])
		}
		scores, next = next, scores
	}
	for id, t := range s.tags {
		if t.needsEnd() {
			scores[id] = never
		}
	}
	path := make([]uint16, len(logits)/width)
	id := uint16(slices.Index(scores, slices.Max(scores)))
	for i := len(path) - 1; i >= 0; i-- {
		path[i] = id
		id = back[i*width+int(id)]
	}
	return path
}
