package main

import "sync"

// An index stands in for a vector database.
type index struct {
	mu       sync.RWMutex
	byTenant map[string][]document
}

type document struct {
	text   string
	vector []float64
}

func (x *index) add(tenant, text string, vector []float64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byTenant == nil {
		x.byTenant = map[string][]document{}
	}
	x.byTenant[tenant] = append(x.byTenant[tenant], document{text: text, vector: vector})
}

// nearest returns the text of the tenant's document that is most like a query.
func (x *index) nearest(tenant string, query []float64) string {
	x.mu.RLock()
	defer x.mu.RUnlock()
	best := "none"
	bestScore := 0.0
	for _, doc := range x.byTenant[tenant] {
		score := 0.0
		for i := range min(len(query), len(doc.vector)) {
			score += query[i] * doc.vector[i]
		}
		if score > bestScore {
			best = doc.text
			bestScore = score
		}
	}
	return best
}
