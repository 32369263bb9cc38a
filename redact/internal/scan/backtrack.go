package scan

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Look-around and back-references need a backtracking engine, whose time has no
// bound of its own. One search gets this much, plus an allowance per byte.
const (
	slowBaseTime    = time.Second
	slowTimePerByte = time.Microsecond
)

var errTimeout = errors.New("the pattern ran out of time; rewrite it without nested repeats, " +
	"or use a group named value in place of look-around")

type slowSearch struct {
	compiled map[int]*regexp2.Regexp // each Search sets its own timeouts
	credit   time.Duration           // the allowance that earlier texts left unused
}

// backtrackingSyntax is how Go's parser refuses look-around and back-references.
var backtrackingSyntax = []syntax.ErrorCode{
	syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidEscape,
}

var escapesAndClasses = regexp.MustCompile(`\\.|\[\^?\]?(?:\\.|[^\]\\])*\]`)

// slowPattern returns expr as regexp2 must be given it, if Go's own refusal was
// about syntax that regexp2 has.
func slowPattern(expr string, refusal error) (string, error) {
	bad, ok := errors.AsType[*syntax.Error](refusal)
	if !ok || !slices.Contains(backtrackingSyntax, bad.Code) {
		return "", refusal
	}
	// regexp2's \b takes CJK for word characters, even where its \w does not.
	expr = escapesAndClasses.ReplaceAllStringFunc(expr, func(s string) string {
		switch s {
		case `\b`:
			return `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`
		case `\B`:
			return `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`
		}
		return s
	})
	re, err := regexp2.Compile(expr, regexp2.RE2)
	if err != nil {
		return "", refusal
	}
	re.MatchTimeout = slowBaseTime
	if empty, _ := re.MatchString(""); empty {
		return "", errors.New("the pattern can match an empty text")
	}
	return expr, nil
}

// appendBacktracked appends the hits of the form that has the given index among the slow ones.
func (s *Search) appendBacktracked(hits []Hit, f *form, index int, text string, key *Key) ([]Hit, error) {
	filter := s.newFilter(f, text, key)
	if filter.rejectsAll() {
		return hits, nil
	}
	re := s.slow.compiled[index]
	if re == nil {
		if s.slow.compiled == nil {
			s.slow.compiled = map[int]*regexp2.Regexp{}
		}
		// By default regexp2 would keep the last text in a buffer for reuse.
		re = regexp2.MustCompile(f.slow, regexp2.RE2, regexp2.OptionMaxCachedRuneBufferLength(0))
		s.slow.compiled[index] = re
	}
	deadline := time.Now().Add(slowBaseTime + s.slow.credit + time.Duration(len(text)+8)*slowTimePerByte)
	defer func() { s.slow.credit = time.Until(deadline) - slowBaseTime }()
	re.MatchTimeout = time.Until(deadline)
	// regexp2's errors quote the text, so none is passed on.
	match, err := re.FindStringMatch(text)
	for ; err == nil && match != nil; match, err = re.FindNextMatch(match) {
		start, length := match.ByteRange()
		if group := match.GroupByName("value"); group != nil && len(group.Captures) > 0 {
			start, length = group.ByteRange()
		}
		if hit, ok := filter.accept(start, start+length); ok {
			hits = append(hits, hit)
		}
		re.MatchTimeout = time.Until(deadline)
		if re.MatchTimeout <= 0 {
			return nil, errTimeout
		}
	}
	if err != nil || time.Until(deadline) <= 0 {
		return nil, errTimeout
	}
	return hits, nil
}
