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
	// isKey reports whether the rules know a word as the name of a field.
	isKey func(word string) bool
}

// The probabilities that a name needs elsewhere.
const (
	// leastToPropagate makes a full name sure. Any other is a guess.
	leastToPropagate = 0.9
	// leastInSource is for a comment or a string, where capitalised words are mostly types and products.
	leastInSource = 0.85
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
		places := placeFinder{text: sample.Text}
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
				if entity, isLikely := r.judge(span, sample, places.at(span.Start)); isLikely {
					found[i] = append(found[i], entity)
				}
			}
			start += len(piece)
		}
	}
	return found, nil
}

// A placeFinder tells prose from source code. It takes what closely follows prose for prose, since asking is dear.
type placeFinder struct {
	text               string
	proseFrom, proseTo int
}

func (f *placeFinder) at(offset int) field.Place {
	const reach = 512
	if offset >= f.proseFrom && offset < f.proseTo {
		return field.Prose
	}
	place := field.PlaceAt(f.text, offset)
	if place == field.Prose {
		ahead := f.text[offset:min(offset+reach, len(f.text))]
		if code := strings.IndexAny(ahead, "{=`#"); code >= 0 {
			ahead = ahead[:max(strings.LastIndexByte(ahead[:code], '\n'), 0)]
		}
		f.proseFrom = offset
		f.proseTo = offset + len(ahead)
	}
	return place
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

// judge makes an entity of a span, and reports whether the span is likely enough under its key, or in source code.
func (r recogniser) judge(span namemodel.Span, sample Sample, place field.Place) (entity Entity, isLikely bool) {
	entity = Entity{Start: span.Start, End: span.End, Label: rules.Person, Tier: scan.Guess}
	if span.IsAddress {
		entity.Label = rules.Address
	}
	value := sample.Text[span.Start:span.End]
	isLatin := value[0] < utf8.RuneSelf
	switch {
	case strings.HasPrefix(sample.Text[span.End:], ":") && r.isKey(value):
		return entity, false
	case !span.IsAddress && holdsThing(sample), place == field.Code && isLatin:
		return entity, span.IsFull && span.Probability >= leastAgainstContext
	case place == field.Prose:
		// A name from source code would propagate into identifiers.
		if span.IsFull && span.IsExact && span.Probability >= leastToPropagate {
			entity.Tier = scan.Sure
		}
		return entity, true
	case span.IsFull || span.IsAddress || !isLatin:
		return entity, span.Probability >= leastInSource
	}
	isInPath := span.Start > 0 && sample.Text[span.Start-1] == '/'
	return entity, span.Probability >= leastInSource && namemodel.IsGivenName(value) && !isInPath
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
	isKey := func(word string) bool {
		key, err := p.search.Key(nil, word)
		return err == nil && key.HasRules()
	}
	d := detection{
		detector:    recogniser{threshold: p.rules.NameThreshold, isKey: isKey},
		policiesFor: func(category string) []rules.Policy { return admitted[category] },
		allow:       &p.rules.Allow,
	}
	return p.detect(ctx, d, p.passageBatch(Sample{}, namemodel.MayHold))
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
