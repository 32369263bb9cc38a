package find

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/namemodel"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A recogniser is the built-in [Detector]. It asks package namemodel for names and addresses, and keeps those that are
// likely enough for where they stand.
type recogniser struct {
	// threshold is the probability that a name needs in prose.
	threshold float64
}

// The probabilities that a name needs elsewhere.
const (
	// leastToPropagate makes a full name sure. Any other is a guess.
	leastToPropagate = 0.9
	// In a comment or a string of source code, capitalised words are mostly types and products.
	leastFullInSource = 0.8
	leastWordInSource = 0.99
	// leastAgainstContext is for a full name in what looks like code, or under a key such as "city".
	leastAgainstContext = 0.98
)

// pieceBytes is about how much text is read between two looks at the context.
const pieceBytes = 1 << 20

func (recogniser) Revision() string { return namemodel.Revision }

func (r recogniser) Detect(ctx context.Context, samples []Sample) ([][]Entity, error) {
	found := make([][]Entity, len(samples))
	var spans []namemodel.Span
	for i, sample := range samples {
		for start := 0; start < len(sample.Text); {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			piece := firstPiece(sample.Text[start:])
			spans = namemodel.Names(spans[:0], piece, r.threshold)
			spans = namemodel.Addresses(spans, piece)
			for _, span := range spans {
				span.Start += start
				span.End += start
				if fitsItsPlace(span, sample) {
					found[i] = append(found[i], entityOf(span))
				}
			}
			start += len(piece)
		}
	}
	return found, nil
}

// firstPiece ends a long text's first piece with a line, so that it splits no name.
func firstPiece(text string) string {
	if len(text) <= pieceBytes {
		return text
	}
	lineEnd := strings.IndexByte(text[pieceBytes:], '\n')
	if lineEnd < 0 {
		return text
	}
	return text[:pieceBytes+lineEnd+1]
}

func entityOf(span namemodel.Span) Entity {
	entity := Entity{Start: span.Start, End: span.End, Label: rules.Person, Tier: scan.Guess}
	if span.IsAddress {
		entity.Label = rules.Address
	}
	if span.IsFull && span.IsExact && span.Probability >= leastToPropagate {
		entity.Tier = scan.Sure
	}
	return entity
}

// fitsItsPlace reports whether a span is likely enough under its key, or in source code.
func fitsItsPlace(span namemodel.Span, sample Sample) bool {
	isBeyondDoubt := span.IsFull && span.Probability >= leastAgainstContext
	if isBeyondDoubt {
		return true
	}
	if !span.IsAddress && holdsThing(sample) {
		return false
	}
	place := field.PlaceAt(sample.Text, span.Start)
	isLatin := sample.Text[span.Start] < utf8.RuneSelf
	switch {
	case place == field.Prose:
		return true
	case place == field.Code && isLatin:
		return false
	case span.IsFull || span.IsAddress || !isLatin:
		return span.Probability >= leastFullInSource
	}
	return span.Probability >= leastWordInSource
}

// holdsThing reports whether a sample is a short value whose key says that it is no person: Austin under "city", or
// Morgan under "companyName".
func holdsThing(sample Sample) bool {
	const longestValue = 48
	if sample.Key == "" || len(sample.Text) > longestValue {
		return false
	}
	words := scan.Words(sample.Key)
	for _, suffix := range []string{" name", "名稱", "名"} {
		words = strings.TrimSuffix(words, suffix)
	}
	return thingKeys[words[strings.LastIndexByte(words, ' ')+1:]]
}

var thingKeys = func() map[string]bool {
	keys := map[string]bool{}
	for key := range strings.FieldsSeq(`city town country state province region county district location station airport
		timezone company organization organisation org vendor supplier manufacturer bank school store branch department
		team product item brand model sku category genre color colour font theme plan status type kind class method
		language locale currency os platform browser host service package library framework
		都道府県 市区町村 国 地域 駅 会社 店舗 支店 部署 商品 製品 品 種別 縣市 城市 國家 地區 公司 門市 部門 產品 品牌 類別`) {
		keys[key] = true
	}
	return keys
}()

// runRecogniser applies the builtin_ner rules to each distinct text that is not masked already.
func (p *Pass) runRecogniser(ctx context.Context) error {
	admitted := map[string][]rules.Policy{}
	for _, r := range p.rules.BuiltInNER {
		if p.Filter.Admits(r.Policy) {
			admitted[r.Policy.Category] = append(admitted[r.Policy.Category], *r.Policy)
		}
	}
	if len(admitted) == 0 {
		return nil
	}
	d := detection{
		detector:    recogniser{threshold: p.rules.NameThreshold},
		policiesFor: func(category string) []rules.Policy { return admitted[category] },
		allow:       &p.rules.Allow,
	}
	if err := p.detect(ctx, d, p.passageBatch(Sample{}, namemodel.MayHold)); err != nil {
		return err
	}
	p.top.each(dropYielding)
	return nil
}

// dropYielding removes each mark that yields, if another rule's mark covers it.
func dropYielding(l *layer) {
	if !slices.ContainsFunc(l.marks, func(m mark) bool { return m.policy.Yields }) {
		return
	}
	marks := l.marks
	sortMarks(marks)
	l.marks = marks[:0]
	covered := int32(0) // the furthest end of the other rules' marks that have started
	next := 0
	for _, m := range marks {
		for ; next < len(marks) && marks[next].start <= m.start; next++ {
			if !marks[next].policy.Yields {
				covered = max(covered, marks[next].end)
			}
		}
		if !m.policy.Yields || m.end > covered {
			l.marks = append(l.marks, m)
		}
	}
}
