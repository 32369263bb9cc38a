package memo

import "testing"

func TestTheListsThatWereUsedLastAreKeptWithinTheLimit(t *testing.T) {
	var m Memo[int, byte]
	for key := range 5 {
		m.Add(key, make([]byte, maxListItems))
		m.Get(0)
	}
	m.Add(5, make([]byte, maxListItems+1))
	for key, want := range []bool{true, false, true, true, true, false} {
		if _, got := m.Get(key); got != want {
			t.Errorf("key %d is kept: %t", key, got)
		}
	}
}
