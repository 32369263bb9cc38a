package ner

import (
	"slices"
	"sync"
	"time"
)

// Stats are a [Detector]'s figures in this process.
type Stats struct {
	// Loaded is set while the model is in memory, or on its way there.
	Loaded bool
	// Calls counts inferences. A long text takes several, and a cached one none.
	Calls int64
	// Mean and Median are the latency of the last 256.
	Mean, Median time.Duration
	// LastUsed is when the last one ended.
	LastUsed time.Time
}

// Stats returns the figures so far. It waits for no inference.
func (d *Detector) Stats() Stats {
	s := d.meter.read()
	s.Loaded = d.loader.loaded()
	return s
}

type meter struct {
	mu     sync.Mutex
	calls  int64
	recent [256]time.Duration
	last   time.Time
}

func (m *meter) record(began time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = time.Now()
	m.recent[m.calls%int64(len(m.recent))] = m.last.Sub(began)
	m.calls++
}

func (m *meter) read() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := Stats{Calls: m.calls, LastUsed: m.last}
	recent := slices.Sorted(slices.Values(m.recent[:min(m.calls, int64(len(m.recent)))]))
	if len(recent) == 0 {
		return s
	}
	var total time.Duration
	for _, took := range recent {
		total += took
	}
	s.Mean = total / time.Duration(len(recent))
	s.Median = recent[len(recent)/2]
	return s
}
