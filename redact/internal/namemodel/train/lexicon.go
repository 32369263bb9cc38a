package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

type entry struct {
	hash  uint64
	facts uint32
}

// readEntries reads lines that have a word, a tab and the word's facts as a number.
func readEntries(path string) ([]entry, error) {
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []entry
	seen := map[uint64]bool{}
	for line := range strings.Lines(string(table)) {
		word, number, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		facts, err := strconv.ParseUint(number, 10, namemodel.EntryBits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		hash := namemodel.Hash(word)
		if !seen[hash] {
			entries = append(entries, entry{hash, uint32(facts)})
		}
		seen[hash] = true
	}
	return entries, nil
}

// buildLexicon fills the smallest xor table that it finds for the entries. That takes about 1.23 cells for each.
func buildLexicon(entries []entry) namemodel.Lexicon {
	count := len(entries)*1225/1000 + 30
	order := peel(entries, count)
	for len(order) < len(entries) {
		count += 3 + count/1000
		order = peel(entries, count)
	}
	cells := make([]uint32, count)
	for _, step := range slices.Backward(order) {
		e := entries[step.entry]
		a, b, c, check := namemodel.Cells(e.hash, count)
		cells[step.cell] = (check<<namemodel.EntryBits | e.facts) ^ cells[a] ^ cells[b] ^ cells[c]
	}
	var table []byte
	for _, cell := range cells {
		table = binary.LittleEndian.AppendUint32(table, cell)
	}
	return namemodel.Lexicon(table)
}

// A peeled entry has a cell that no entry after it uses.
type peeled struct{ entry, cell int }

// peel removes entries that have a cell to themselves, until none has. The table can be filled if it removes all.
func peel(entries []entry, count int) []peeled {
	users := make([]int, count)
	lastUser := make([]int, count) // the exclusive or of the users' indexes
	cellsOf := func(i int) [3]int {
		a, b, c, _ := namemodel.Cells(entries[i].hash, count)
		return [3]int{a, b, c}
	}
	for i := range entries {
		for _, cell := range cellsOf(i) {
			users[cell]++
			lastUser[cell] ^= i
		}
	}
	pending := make([]int, count)
	for cell := range pending {
		pending[cell] = cell
	}
	var order []peeled
	for len(pending) > 0 {
		cell := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if users[cell] != 1 {
			continue
		}
		i := lastUser[cell]
		order = append(order, peeled{i, cell})
		for _, other := range cellsOf(i) {
			users[other]--
			lastUser[other] ^= i
			pending = append(pending, other)
		}
	}
	return order
}
