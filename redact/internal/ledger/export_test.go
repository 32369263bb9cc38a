package ledger

import "testing"

// IndexSmallLogs makes a few dozen values enough for an index of several segments, until the test ends.
func IndexSmallLogs(t *testing.T) {
	usual := defaultIndexSizes
	t.Cleanup(func() { defaultIndexSizes = usual })
	defaultIndexSizes = indexSizes{leastLog: 40, leastSegment: 20, mostSegment: 200, mostHeld: 30, batchBytes: 120}
}

// MaskHashes makes collisions likely.
func (s *Store) MaskHashes(mask uint64) { s.hashMask = mask }
