package customrules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	words = regexp.MustCompile(`[a-z0-9]+`)
	latin = regexp.MustCompile(`[a-z]`)
	marks = regexp.MustCompile(`\p{Mn}`)
)

// Slug joins a label's ASCII words with underscores, in lower case and at most
// limit bytes. It is "" if that leaves no letter.
func Slug(label string, limit int) string {
	plain := strings.ToLower(marks.ReplaceAllString(norm.NFKD.String(label), ""))
	slug := strings.Join(words.FindAllString(plain, -1), "_")
	slug = strings.TrimRight(slug[:min(len(slug), limit)], "_")
	if !latin.MatchString(slug) {
		return ""
	}
	return slug
}

// NewID makes an id that is not taken from a label. An id starts with a letter, so with the prefix "db",
// "2024 sales" gives db_2024_sales, and a label with no ASCII letter gives db_ and six digits of its hash.
func NewID(label, prefix string, taken func(string) bool) string {
	id := Slug(label, 48)
	if id == "" || id[0] <= '9' {
		id = prefix + "_" + cmp.Or(id, digest(label)[:6])
	}
	return firstFree(id, taken)
}

// NewFieldID makes an id for a field rule from its first field or path. A slug loses letters outside
// ASCII, so "顧客.csv.氏名" and "社員.csv.氏名" are told apart by six digits of their hashes.
func NewFieldID(entry string, taken func(string) bool) string {
	id := Slug("mask "+entry, 48)
	if strings.ContainsFunc(entry, func(r rune) bool { return r > unicode.MaxASCII }) {
		id += "_" + digest(entry)[:6]
	}
	return firstFree(id, taken)
}

// firstFree returns the first of name, name_2, name_3 and so on that is not taken.
func firstFree(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// digest returns a hash in hex, which is the same for names that differ only in case, width and spacing.
func digest(name string) string {
	folded := strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(folded)))
}

const (
	categoryPrefix = "CUSTOM_"
	maxCategory    = 32
)

// newCategory returns CUSTOM_<SLUG>, or for a label with no ASCII letter the next free CUSTOM_NN.
func newCategory(label string, taken func(string) bool) string {
	room := maxCategory - len(categoryPrefix)
	if slug := strings.ToUpper(Slug(label, room)); slug != "" {
		if !taken(categoryPrefix + slug) {
			return categoryPrefix + slug
		}
		return firstFree(categoryPrefix+slug[:min(len(slug), room-len("_9999"))], taken)
	}
	for n := 1; ; n++ {
		if category := fmt.Sprintf("%s%02d", categoryPrefix, n); !taken(category) {
			return category
		}
	}
}
