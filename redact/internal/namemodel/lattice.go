package namemodel

import (
	"math"
	"slices"
)

// A Candidate is a range of bytes that may be a name.
type Candidate struct {
	Start, End int
	// IsFull says that it has the form of a full name, and not of one word.
	IsFull bool
	// Score is the sum of its features' weights.
	Score float64
	// Probability is set by [Lattice.Weigh].
	Probability float64
}

// A Lattice holds candidates that compete, in the order of their starts. They form a semi-Markov conditional random
// field: each choice of candidates that do not overlap is as likely as the exponential of their summed scores.
type Lattice struct {
	Candidates        []Candidate
	forward, backward []float64
	byEnd             []int
}

// Weigh sets the probability that each candidate is exactly a name.
func (l *Lattice) Weigh() {
	candidates := l.Candidates
	l.byEnd = l.byEnd[:0]
	for i := range candidates {
		l.byEnd = append(l.byEnd, i)
	}
	slices.SortFunc(l.byEnd, func(a, b int) int { return candidates[a].End - candidates[b].End })
	l.forward = slices.Grow(l.forward[:0], len(candidates))[:len(candidates)]
	l.backward = slices.Grow(l.backward[:0], len(candidates))[:len(candidates)]

	// forward[i] is the log of the total weight of the choices to the left of candidate i.
	total := 0.0
	ended := 0
	endBy := func(offset int) {
		for ; ended < len(candidates) && candidates[l.byEnd[ended]].End <= offset; ended++ {
			i := l.byEnd[ended]
			total = logAdd(total, l.forward[i]+candidates[i].Score)
		}
	}
	for i := range candidates {
		endBy(candidates[i].Start)
		l.forward[i] = total
	}
	endBy(math.MaxInt)

	// backward[i] is the same to its right.
	right := 0.0
	next := len(candidates) - 1
	for _, i := range slices.Backward(l.byEnd) {
		for ; next >= 0 && candidates[next].Start >= candidates[i].End; next-- {
			right = logAdd(right, l.backward[next]+candidates[next].Score)
		}
		l.backward[i] = right
		candidates[i].Probability = math.Exp(l.forward[i] + candidates[i].Score + right - total)
	}
}

func logAdd(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

// rivalShare is how likely a wider reading of a name must be, beside all of its readings, to be masked too.
const rivalShare = 0.15

// names appends one span for each name whose readings together reach the threshold. It empties the lattice.
func (l *Lattice) names(found []Span, threshold float64) []Span {
	l.Weigh()
	left := slices.DeleteFunc(l.Candidates, func(c Candidate) bool { return c.Probability < 0.002 })
	for len(left) > 0 {
		best := left[0]
		for _, c := range left {
			if c.Probability > best.Probability {
				best = c
			}
		}
		overlaps := func(c Candidate) bool { return c.Start < best.End && best.Start < c.End }
		span := Span{Start: best.Start, End: best.End, IsFull: best.IsFull}
		for _, c := range left {
			if overlaps(c) {
				span.Probability += c.Probability
			}
		}
		for _, c := range left {
			if overlaps(c) && c.Probability >= rivalShare*span.Probability {
				span.Start = min(span.Start, c.Start)
				span.End = max(span.End, c.End)
			}
		}
		span.Probability = min(span.Probability, 1)
		span.IsExact = best.Probability > 1-rivalShare && span.Start == best.Start && span.End == best.End
		if span.Probability >= threshold {
			found = append(found, span)
		}
		left = slices.DeleteFunc(left, func(c Candidate) bool { return c.Start < span.End && span.Start < c.End })
	}
	l.Candidates = l.Candidates[:0]
	return found
}
