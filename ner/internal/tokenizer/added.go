package tokenizer

import (
	"slices"
	"unicode"
)

// An addedWord is one that was put in a vocabulary after training, and is never split.
type addedWord struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`

	spelling chars
}

// addedWords are listed by their first character, the longest first.
type addedWords map[rune][]addedWord

func (t *Tokenizer) addWords(words []addedWord) error {
	t.raw = addedWords{}
	t.normal = addedWords{}
	run := &run{}
	for _, w := range words {
		list := t.raw
		w.spelling = charsOf(w.Content)
		if w.Normalized {
			list = t.normal
			w.spelling = t.normalize(run, w.spelling)
		}
		if !w.Special && len(w.spelling) > 0 {
			first := w.spelling[0].r
			list[first] = append(list[first], w)
			slices.SortStableFunc(list[first], func(a, b addedWord) int { return len(b.spelling) - len(a.spelling) })
		}
	}
	return run.err
}

// split reports the added words in a text and the stretches between them, in order.
func (words addedWords) split(text chars, found func(Token), between func(chars)) {
	done := 0
	is := func(at int, class func(rune) bool) bool { return at >= 0 && at < len(text) && class(text[at].r) }
	for at := 0; at < len(text) && len(words) > 0; at++ {
		for _, w := range words[text[at].r] {
			start := at
			end := min(at+len(w.spelling), len(text))
			if !slices.EqualFunc(text[start:end], w.spelling, func(a, b char) bool { return a.r == b.r }) ||
				w.SingleWord && (is(start-1, isWord) || is(end, isWord)) {
				continue
			}
			for w.StripLeft && start > done && is(start-1, unicode.IsSpace) {
				start--
			}
			for w.StripRight && is(end, unicode.IsSpace) {
				end++
			}
			if start > done {
				between(text[done:start])
			}
			found(text[start:end].token(w.ID))
			done = end
			at = end - 1
			break
		}
	}
	if done < len(text) {
		between(text[done:])
	}
}
