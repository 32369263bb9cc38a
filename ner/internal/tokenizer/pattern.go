package tokenizer

import (
	"errors"
	"fmt"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// A run is what the steps of one Encode share.
type run struct{ err error }

// A matcher reports the ranges of a text that it matches, in order.
type matcher func(run *run, text chars, found func(start, end int))

// eachOf matches every character of a class on its own.
func eachOf(class func(rune) bool) matcher {
	return func(_ *run, text chars, found func(start, end int)) {
		for i, c := range text {
			if class(c.r) {
				found(i, i+1)
			}
		}
	}
}

func (s step) matcher() (matcher, error) {
	if s.Pattern.Regex == "" {
		return patternOf(regexp2.Escape(s.Pattern.String))
	}
	return patternOf(s.Pattern.Regex)
}

// patternOf needs a backtracking engine, since the usual patterns look ahead.
func patternOf(expr string) (matcher, error) {
	// It would keep the last text in a buffer for reuse.
	re, err := regexp2.Compile(expr,
		regexp2.OptionMaxCachedRuneBufferLength(0), regexp2.OptionMaxBacktrackingStackSize(-1))
	if err != nil {
		return nil, fmt.Errorf("a pattern: %w", err)
	}
	re.MatchTimeout = 20 * time.Second
	return func(run *run, text chars, found func(start, end int)) {
		runes := make([]rune, len(text))
		for i, c := range text {
			runes[i] = c.r
		}
		err := re.FindRunesMatches(runes, 0, func(m regexp2.MatchView) bool {
			if start, length, _ := m.GroupRange(0); length > 0 {
				found(start, start+length)
			}
			return true
		})
		clear(runes)
		if err != nil { // regexp2's errors quote the text
			run.err = errors.New("the tokenizer's pattern ran out of time")
		}
	}, nil
}
