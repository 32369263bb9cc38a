package customrules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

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
	if slug = strings.TrimRight(slug[:min(len(slug), limit)], "_"); !latin.MatchString(slug) {
		return ""
	}
	return slug
}

// NewID returns an id for a label that is not taken. It starts with a letter:
// the prefix stands before a slug that does not, and before a code in place of none.
func NewID(label, prefix string, taken func(string) bool) string {
	id := Slug(label, 48)
	if id == "" || id[0] <= '9' {
		id = prefix + "_" + cmp.Or(id, digest(label)[:6])
	}
	return numbered(id, taken)
}

func numbered(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// digest is the same for names that differ only in case, width and spacing.
func digest(name string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " ")))))
}

const categoryPrefix, maxCategory = "CUSTOM_", 32

// newCategory returns CUSTOM_<SLUG>, or for a label with no ASCII letter the next free CUSTOM_NN.
func newCategory(label string, taken func(string) bool) string {
	room := maxCategory - len(categoryPrefix)
	if slug := strings.ToUpper(Slug(label, room)); slug != "" {
		if !taken(categoryPrefix + slug) {
			return categoryPrefix + slug
		}
		return numbered(categoryPrefix+slug[:min(len(slug), room-len("_9999"))], taken)
	}
	for n := 1; ; n++ {
		if category := fmt.Sprintf("%s%02d", categoryPrefix, n); !taken(category) {
			return category
		}
	}
}
