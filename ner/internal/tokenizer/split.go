package tokenizer

import (
	"cmp"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// A splitter appends the words of a text. Neither it nor any of them is empty.
type splitter func(run *run, words []chars, text chars) []chars

// What becomes of a match, by the names that the file gives.
const (
	removed    = "Removed"
	isolated   = "Isolated"
	contiguous = "Contiguous"
	withNext   = "MergedWithNext"
	withLast   = "MergedWithPrevious"
)

// gpt2Words is the pattern that ByteLevel stands for.
const gpt2Words = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

func (t *Tokenizer) addSplitter(s step) (err error) {
	add := func(match matcher, behavior string) {
		switch behavior {
		case removed, isolated, contiguous, withNext, withLast:
			t.splitters = append(t.splitters, splitAt(match, behavior, s.Invert))
		default:
			err = fmt.Errorf("the split behavior %q is not supported", behavior)
		}
	}
	var match matcher
	switch s.Type {
	case "WhitespaceSplit":
		add(eachOf(unicode.IsSpace), removed)
	case "Whitespace":
		add(eachOf(unicode.IsSpace), removed)
		add(eachOf(isWord), contiguous)
	case "BertPreTokenizer":
		add(eachOf(unicode.IsSpace), removed)
		add(eachOf(isPunctuation), isolated)
	case "Punctuation":
		add(eachOf(isPunctuation), cmp.Or(s.Behavior, isolated))
	case "Digits":
		if s.IndividualDigits {
			add(eachOf(unicode.IsNumber), isolated)
		} else {
			add(eachOf(unicode.IsNumber), contiguous)
		}
	case "Split":
		match, err = s.matcher()
		add(match, s.Behavior)
	case "Metaspace":
		space, _ := utf8.DecodeRuneInString(s.Replacement)
		prefix := isOn(s.AddPrefixSpace) && s.PrependScheme != "never"
		t.splitters = append(t.splitters, markSpaces(space, prefix, s.PrependScheme == "first"))
		if isOn(s.Split) {
			add(eachOf(func(r rune) bool { return r == space }), withNext)
		}
	case "ByteLevel":
		t.splitters = append(t.splitters, markSpaces(' ', isOn(s.AddPrefixSpace), false))
		if isOn(s.UseRegex) {
			match, err = patternOf(gpt2Words)
			add(match, isolated)
		}
	default:
		err = fmt.Errorf("the pre-tokenizer %s is not supported", s.Type)
	}
	return err
}

func isWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc,
		unicode.Other_Alphabetic, unicode.Join_Control)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// markSpaces spells spaces as the model does, and may start the text with one.
func markSpaces(space rune, prefix, onlyFirst bool) splitter {
	return func(_ *run, words []chars, text chars) []chars {
		for i := range text {
			if text[i].r == ' ' {
				text[i].r = space
			}
		}
		if first := text[0]; prefix && first.r != space && (!onlyFirst || first.start == 0) {
			text = append(chars{{space, first.start, first.end}}, text...)
		}
		return append(words, text)
	}
}

func splitAt(match matcher, behavior string, invert bool) splitter {
	return func(run *run, words []chars, text chars) []chars {
		var from, done int // the last word is text[from:done]
		lastHit := false
		piece := func(end int, hit bool) {
			if end == done {
				return
			}
			joins := behavior == contiguous && hit == lastHit ||
				behavior == withLast && hit && !lastHit ||
				behavior == withNext && lastHit && !hit
			switch {
			case behavior == removed && hit:
			case joins && done > 0:
				words[len(words)-1] = text[from:end]
			default:
				words = append(words, text[done:end])
				from = done
			}
			done = end
			lastHit = hit
		}
		match(run, text, func(start, end int) {
			piece(start, invert)
			piece(end, !invert)
		})
		piece(len(text), invert)
		return words
	}
}
