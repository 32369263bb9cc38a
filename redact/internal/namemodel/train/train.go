package main

import (
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

const (
	epochs       = 5
	learningRate = 0.08
	// One feature in dropOneIn is hidden at each step, so that the weights do not rest on a few that real text lacks.
	dropOneIn = 4
	// A feature needs this many uses to get a weight. A use in a name counts as nameUses.
	leastUses = 5
	nameUses  = 3
	// A candidate that is no name teaches nothing once its score is this low.
	settledScore = -9
)

// train fits the weights by maximum likelihood, with AdaGrad. The result depends on nothing but its arguments.
func train(language namemodel.Language, examples []example) namemodel.Weights {
	var lessons [][]choice
	var names, reached, candidates int
	for _, e := range examples {
		choices, count := e.choices(language)
		if len(choices) > 0 {
			lessons = append(lessons, choices)
		}
		names += len(e.Names)
		reached += count
		candidates += len(choices)
	}
	log.Printf("%s: %d texts have %d candidates, with %d of their %d names",
		language.Name, len(examples), candidates, reached, names)

	owners := assignSlots(lessons)
	t := trainer{random: rand.New(rand.NewPCG(1, 1)), slots: make([]slot, namemodel.Slots)}
	for range epochs {
		t.random.Shuffle(len(lessons), func(i, j int) { lessons[i], lessons[j] = lessons[j], lessons[i] })
		for _, choices := range lessons {
			t.learn(choices)
		}
	}

	weights := make([]byte, 0, 2*namemodel.Slots)
	for i, s := range t.slots {
		units := min(max(math.Round(float64(s.weight)/namemodel.WeightUnit), math.MinInt8), math.MaxInt8)
		if units == 0 {
			owners[i] = 0
		}
		weights = append(weights, owners[i].Check(), byte(int8(units)))
	}
	return namemodel.Weights(weights)
}

// assignSlots gives each slot to the most used of the features that share it, and drops the others from the lessons.
func assignSlots(lessons [][]choice) (owners []namemodel.Feature) {
	uses := make([]uint32, namemodel.FeatureCount)
	owners = make([]namemodel.Feature, namemodel.Slots)
	for _, choices := range lessons {
		for _, c := range choices {
			count := uint32(1)
			if c.isName {
				count = nameUses
			}
			for _, f := range c.features {
				uses[f] += count
			}
		}
	}
	most := make([]uint32, namemodel.Slots)
	for i, count := range uses {
		f := namemodel.Feature(i)
		if count >= leastUses && count > most[f.Slot()] {
			most[f.Slot()] = count
			owners[f.Slot()] = f
		}
	}
	for _, choices := range lessons {
		for i, c := range choices {
			choices[i].features = slices.DeleteFunc(c.features, func(f namemodel.Feature) bool { return owners[f.Slot()] != f })
		}
	}
	return owners
}

type slot struct {
	weight  float32
	squares float32 // the sum of its squared gradients
}

type trainer struct {
	random  *rand.Rand
	slots   []slot
	lattice namemodel.Lattice
	live    []choice            // the lattice's candidates, with the features that were not hidden
	shown   []namemodel.Feature // backs their features
}

// learn takes one step on the candidates of one text.
func (t *trainer) learn(choices []choice) {
	t.lattice.Candidates = t.lattice.Candidates[:0]
	t.live = t.live[:0]
	t.shown = t.shown[:0]
	const scale = dropOneIn / (dropOneIn - 1.0)
	for _, c := range choices {
		if !c.isName && t.score(c.features) < settledScore {
			continue
		}
		from := len(t.shown)
		for _, f := range c.features {
			if t.random.IntN(dropOneIn) != 0 {
				t.shown = append(t.shown, f)
			}
		}
		c.features = t.shown[from:]
		t.live = append(t.live, c)
		scored := namemodel.Candidate{Start: c.start, End: c.end, Score: scale * t.score(c.features)}
		t.lattice.Candidates = append(t.lattice.Candidates, scored)
	}
	t.lattice.Weigh()
	for i, c := range t.live {
		gradient := -float32(t.lattice.Candidates[i].Probability)
		if c.isName {
			gradient++
		}
		if gradient*gradient < 1e-6 {
			continue
		}
		for _, f := range c.features {
			s := &t.slots[f.Slot()]
			s.squares += gradient * gradient
			s.weight += learningRate * gradient / float32(math.Sqrt(float64(s.squares)+0.5))
		}
	}
}

func (t *trainer) score(features []namemodel.Feature) float64 {
	var sum float32
	for _, f := range features {
		sum += t.slots[f.Slot()].weight
	}
	return float64(sum)
}
