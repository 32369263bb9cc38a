package main

import (
	"bufio"
	"encoding/json"
	"os"
	"slices"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

// An example is a text with ranges of its bytes: the names, and the stretches whose labels are not to be trusted.
type example struct {
	Text          string
	Names, Unsure [][2]int
}

func readExamples(path string) ([]example, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var examples []example
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var e example
		if err := decoder.Decode(&e); err != nil {
			return nil, err
		}
		examples = append(examples, e)
	}
	return examples, nil
}

// A choice is a candidate, and the right answer for it.
type choice struct {
	start, end int
	isName     bool
	features   []namemodel.Feature
}

// choices returns an example's candidates, and how many of its names are among them. It leaves out the candidates
// that touch an unsure stretch or a name that is no candidate, since nothing can be learnt from those.
func (e example) choices(language namemodel.Language) (choices []choice, reached int) {
	missed := slices.Clone(e.Names)
	language.Candidates(e.Text, func(c namemodel.Candidate, features []namemodel.Feature) {
		i := slices.Index(missed, [2]int{c.Start, c.End})
		if i >= 0 {
			missed = slices.Delete(missed, i, i+1)
		}
		choices = append(choices, choice{c.Start, c.End, i >= 0, slices.Clone(features)})
	})
	ignored := slices.Concat(missed, e.Unsure)
	choices = slices.DeleteFunc(choices, func(c choice) bool {
		return slices.ContainsFunc(ignored, func(span [2]int) bool { return span[0] < c.end && c.start < span[1] })
	})
	return choices, len(e.Names) - len(missed)
}
