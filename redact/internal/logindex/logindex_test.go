package logindex

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact/internal/dict"
)

const testSeed Seed = 21

// stored returns the index of some builders' segments, after a round trip through their stored form.
func stored(t testing.TB, builders ...*Builder) *Index {
	var segments []*Segment
	var pages [][][]byte
	for _, b := range builders {
		built, itsPages := b.Build(b.segment.First + 999)
		parsed, err := ParseSegment(built.Append(nil))
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, parsed)
		pages = append(pages, itsPages)
	}
	return Open(testSeed, segments, func(segment, page int) ([]byte, error) { return pages[segment][page], nil })
}

func TestASearchFindsAllThatADictDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	atoms := []string{"a", "b", "ab", "7", " ", ".", "-", "é", "東", "京"}
	made := func(most int) string {
		var text strings.Builder
		for range 1 + random.IntN(most) {
			text.WriteString(atoms[random.IntN(len(atoms))])
		}
		return text.String()
	}
	var terms dict.Dict[int]
	var all []string
	builders := []*Builder{NewBuilder(testSeed, 1), NewBuilder(testSeed, 1001)}
	for i := range 30_000 {
		all = append(all, made(20))
		terms.Add(all[i], i)
		builders[i%2].AddText(Term, all[i], true, Ref{Seq: int64(1 + i%2*1000), Item: i, Expires: Never})
	}
	index := stored(t, builders...)
	for range 300 {
		text := made(10) + all[random.IntN(len(all))] + made(10)
		found := map[[3]int]bool{}
		err := index.Search(Term, text, func(start, end int, key Key) {
			for _, ref := range index.Live(Term, key) {
				found[[3]int{start, end, ref.Item}] = true
			}
		})
		wanted := 0
		_ = terms.Each(text, func(start, end, i int) {
			wanted++
			if !found[[3]int{start, end, i}] {
				t.Errorf("%q is not found in %q", all[i], text)
			}
		})
		if err != nil || index.Err != nil || len(found) != wanted {
			t.Fatalf("%d found of %d in %q: %v, %v", len(found), wanted, text, err, index.Err)
		}
	}
}

func TestPlacesAreInOrderAndExpire(t *testing.T) {
	refs := []Ref{{Seq: 1, Item: 9, Expires: 100}, {Seq: 2, Expires: Never, Extra: 5}, {Seq: 1001, Expires: 300}}
	first := NewBuilder(testSeed, 1)
	first.AddNumber(Token, 42, refs[0])
	first.AddNumber(Token, 42, refs[1])
	second := NewBuilder(testSeed, 1001)
	second.AddNumber(Token, 42, refs[2])
	index := stored(t, first, second)
	index.Now = 100
	key := index.OfNumber(Token, 42)
	if live, expired := index.Live(Token, key), index.Expired(key); !slices.Equal(live, refs[1:]) || !slices.Equal(expired, refs[:1]) {
		t.Errorf("live: %v, expired: %v", live, expired)
	}
}

func sample() (*Segment, [][]byte) {
	b := NewBuilder(testSeed, 3)
	for i, text := range []string{"kai@example.org", "山田 太郎", "a b c d e f g h i"} {
		ref := Ref{Seq: int64(3 + i), Item: i, Expires: 1_800_000_000 + int64(i)}
		b.AddText(Term, text, true, ref)
		b.AddText(Spelling, text, true, ref)
		b.AddPart(text, ref)[i] = 1
		b.AddNumber(Token, uint64(i), ref)
		b.AddNumber(Replay, uint64(i), ref)
		b.Count(len(text), ref.Expires, int64(i))
	}
	return b.Build(5)
}

// An index that a vault already holds would miss values after such a change.
func TestTheStoredFormatStays(t *testing.T) {
	segment, pages := sample()
	const want = "b61ab5ec5cb71e1a"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(segment.Append(bytes.Join(pages, nil)))); got != want {
		t.Errorf("the digest is %s; change it here only together with indexFormat in package ledger", got)
	}
}

func FuzzReadSegment(f *testing.F) {
	segment, pages := sample()
	for _, page := range pages {
		f.Add(segment.Append(nil), page)
	}
	f.Fuzz(func(t *testing.T, header, page []byte) {
		first, err := ParseSegment(header)
		if err != nil {
			return
		}
		if second, err := ParseSegment(first.Append(nil)); err != nil || !bytes.Equal(second.Append(nil), first.Append(nil)) {
			t.Errorf("%x does not survive a round trip: %v", header, err)
		}
		_, _ = first.parsePostings(page)
		index := Open(testSeed, []*Segment{first}, func(int, int) ([]byte, error) { return page, nil })
		_ = index.Search(Term, "to kai@example.org", func(_, _ int, key Key) { index.Live(Term, key) })
		index.Expired(index.OfNumber(Token, 1))
	})
}
