package rules

import (
	"cmp"
	"slices"
	"unicode"
)

const (
	// partialShown is how many letters and digits the partial action leaves.
	partialShown = 4
	// shortestPartial is the length of the shortest value of which it leaves any.
	shortestPartial = 7
)

// OneWay returns what stands for a value under an action that stores nothing: a
// label such as [EMAIL], or ****4242. No part is shown of a value that needs a scope.
func (s *Set) OneWay(by *Policy, value string) string {
	if by.Action != ActionPartial || by.Scope.Names != "" {
		return "[" + cmp.Or(s.Labels[by.Category], by.Category) + "]"
	}
	runes := []rune(value)
	if len(runes) < shortestPartial {
		return "****"
	}
	runes = slices.DeleteFunc(runes, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "****" + string(runes[max(len(runes)-partialShown, 0):])
}
