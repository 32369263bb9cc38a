package rules

import (
	"slices"

	"github.com/redactkit/redactkit/internal/token"
)

// LabelCategories maps the labels of package ner's models to categories.
var LabelCategories = map[string]string{
	"private_person":  "PERSON",
	"private_address": "ADDRESS",
	"private_email":   "EMAIL",
	"private_phone":   "PHONE",
	"private_url":     "URL",
	"private_date":    "DATE",
	"account_number":  "ACCOUNT_NUMBER",
	"secret":          "SECRET",
}

// CategoryOf returns the category for a detector's label, which is one of
// [LabelCategories] or is a category itself. For any other label it returns "".
func CategoryOf(label string) string {
	if token.ValidCategory(label) {
		return label
	}
	return LabelCategories[label]
}

// The categories that the built-in recogniser finds.
const (
	Person  = "PERSON"
	Address = "ADDRESS"
)

// A NERRule is a compiled ner or builtin_ner rule.
type NERRule struct {
	Policy *Policy
	// Categories are those that the rule masks, or nil for all.
	Categories         []string
	MinChars, MaxChars int
}

// Masks reports whether the rule masks what a detector finds of a category.
func (r *NERRule) Masks(category string) bool {
	return r.Categories == nil || slices.Contains(r.Categories, category)
}

// AddsTo reports whether the rule could change how a value is masked that
// another rule has found whole.
func (r *NERRule) AddsTo(other *Policy) bool {
	by := r.Policy
	if by.Yields {
		return false
	}
	return by.Priority > other.Priority || by.Action != ActionToken || by.Stable ||
		by.Propagation == PropagateAlways || by.Scope != other.Scope
}
