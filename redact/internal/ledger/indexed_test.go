package ledger_test

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

// knows checks that a process masks the codes from a number on with these tokens, and restores them.
func knows(t testing.TB, m *redact.Manager, first int, tokens []string) {
	t.Helper()
	text := strings.Join(codes(first, len(tokens)), " or ")
	masked, err := chat(m).Redact(t.Context(), text)
	if want := strings.Join(tokens, " or "); masked != want || err != nil {
		t.Fatalf("masked as %.200q, %v", masked, err)
	}
	if restored, err := chat(m).Restore(t.Context(), masked, alice); restored != text || err != nil {
		t.Fatalf("restored as %.200q, %v", restored, err)
	}
}

// startsQuickly checks that a new process knows some codes, and loads only the end of the log.
func (s *site) startsQuickly(first int, tokens []string) {
	s.t.Helper()
	s.batchesRead.Store(0)
	m := s.start()
	knows(s.t, m, first, tokens)
	check(s.t, m.Close())
	if read := s.batchesRead.Load(); read > 4 {
		s.t.Errorf("%d batches were loaded", read)
	}
}

// open returns a process that has read the index's headers, and nothing that they lead to.
func (s *site) open() *redact.Manager {
	m := s.start()
	must.Get(chat(m).Redact(s.t.Context(), "?"))
	return m
}

func TestOnlyALargeSessionHasAnIndex(t *testing.T) {
	s := newSite(t)
	tokens := s.fill(0, 5000)
	if rows := s.indexRows(); rows > 0 {
		t.Errorf("%d rows of an index", rows)
	}
	tokens = append(tokens, s.fill(5000, 30_000)...)
	s.startsQuickly(0, tokens)
}

func TestALogThatWasStoredWithoutAnIndexGetsOne(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	var tokens []string
	for first := 0; first < 500; first += 50 {
		tokens = append(tokens, store(t, chat(s.startWhole()), "code", codes(first, 50)...)...)
	}
	check(t, s.open().Close())
	s.startsQuickly(0, tokens)
}

func TestADamagedIndexIsPassedOverAndBuiltAgain(t *testing.T) {
	ledger.IndexSmallLogs(t)
	const isPage = `seq < -(1 << 40)`
	const isHeader = `seq < 0 AND seq > -(1 << 40)`
	for name, damage := range map[string]string{
		"no pages":        `DELETE FROM redactkit_batches WHERE ` + isPage,
		"one page gone":   `DELETE FROM redactkit_batches WHERE seq = (SELECT min(seq) FROM redactkit_batches)`,
		"pages cut short": `UPDATE redactkit_batches SET sealed_values = substr(sealed_values, 1, 40) WHERE ` + isPage,
		"pages swapped": `UPDATE redactkit_batches SET sealed_values =
			(SELECT sealed_values FROM redactkit_batches ORDER BY seq LIMIT 1) WHERE ` + isPage,
		"headers cut short": `UPDATE redactkit_batches SET sealed_values = x'01' WHERE ` + isHeader,
		"no first header":   `DELETE FROM redactkit_batches WHERE seq = -1`,
		"no second header":  `DELETE FROM redactkit_batches WHERE seq = (SELECT max(seq) FROM redactkit_batches WHERE seq < -1)`,
		"batches swapped": `UPDATE redactkit_batches SET seq = 1000 WHERE seq = 2 AND expires;
			UPDATE redactkit_batches SET seq = 2 WHERE seq = 3 AND expires; UPDATE redactkit_batches SET seq = 3 WHERE seq = 1000`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			tokens := s.fill(0, 400)
			s.exec(damage)
			m := s.start()
			knows(t, m, 0, tokens)
			check(t, m.Close())
			s.startsQuickly(0, tokens)
		})
	}
}

func TestAnIndexIsNotTrustedAfterItsLogWasTurnedBack(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	kept := s.fill(0, 400)[:100]
	s.exec(`DELETE FROM redactkit_batches WHERE seq > 20; UPDATE redactkit_logs SET seq = 20 WHERE seq > 20`)
	// Other values now get the numbers of the batches that were indexed.
	var tokens []string
	writer := chat(s.startWhole())
	for first := 1000; first < 1100; first++ {
		tokens = append(tokens, store(t, writer, "code", codes(first, 1)...)...)
	}
	m := s.start()
	knows(t, m, 1000, tokens)
	knows(t, m, 0, kept)
	check(t, m.Close())
	s.startsQuickly(1000, tokens)
}

func TestAProcessGoesOnWhenAnotherHasMergedItsSegments(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	tokens := s.fill(0, 30)
	m := s.open()
	tokens = append(tokens, s.fill(30, 30)...)
	knows(t, m, 0, tokens)
}

func TestAnIndexThatCannotBeReadRefusesTheCall(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	tokens := s.fill(0, 400)
	m := s.open()
	s.indexErr.Store(new(errors.New("connection refused")))
	for name, call := range map[string]func() (any, error){
		"Redact":     func() (any, error) { return chat(m).Redact(t.Context(), "see KX-000007") },
		"RedactJSON": func() (any, error) { return chat(m).RedactJSON(t.Context(), []byte(`["KX-000007"]`)) },
		"Restore":    func() (any, error) { return chat(m).Restore(t.Context(), tokens[7], alice) },
	} {
		if out, err := call(); !errors.Is(err, redact.ErrVaultUnavailable) || strings.Contains(fmt.Sprintf("%s", out), "KX") {
			t.Errorf("%s gave %s, %v", name, out, err)
		}
	}
	s.indexErr.Store(nil)
	knows(t, m, 0, tokens)
}

func TestADamagedBatchRefusesTheCallsThatNeedIt(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	s.fill(0, 400)
	s.exec(`UPDATE redactkit_batches SET sealed_values = substr(sealed_values, 1, 60) WHERE seq = 1 AND expires`)
	if out, err := chat(s.start()).Redact(t.Context(), "KX-000000"); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAnIndexGoesWithItsValues(t *testing.T) {
	ledger.IndexSmallLogs(t)
	for name, erase := range map[string]func(*redact.Manager) error{
		"the session is forgotten": func(m *redact.Manager) error { return chat(m).Forget(t.Context()) },
		"the owner is forgotten":   func(m *redact.Manager) error { return m.Forget(t.Context(), "alice") },
		"the value is erased": func(m *redact.Manager) error {
			_, err := m.Erase(t.Context(), "alice", "KX-000007")
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			tokens := s.fill(0, 400)
			running := s.open()
			check(t, erase(s.startWhole())) // a process that knows of no index
			if rows := s.indexRows(); rows > 0 {
				t.Errorf("%d rows of the index are left", rows)
			}
			if got := must.Get(chat(running).Restore(t.Context(), tokens[7], alice)); got != tokens[7] {
				t.Errorf("restored as %q", got)
			}
			if again := store(t, chat(running), "code", "KX-000007"); again[0] == tokens[7] {
				t.Error("the value has its old token again")
			}
		})
	}
}

func TestAnIndexFollowsAKeyRotation(t *testing.T) {
	ledger.IndexSmallLogs(t)
	s := newSite(t)
	tokens := s.fill(0, 400)
	s.keys = [][]byte{secondKey, firstKey}
	tokens = append(tokens, s.fill(400, 50)...)
	s.startsQuickly(0, tokens)
	m := s.start()
	must.Get(m.Reseal(t.Context()))
	check(t, m.Close())
	s.keys = s.keys[:1]
	s.startsQuickly(0, tokens)
}

func TestTheLimitOnAnIndexedSessionCountsRenewedValuesOnce(t *testing.T) {
	ledger.IndexSmallLogs(t)
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.settings = "vault_ttl_hours = 10\nmax_session_values = 400"
		s.fill(0, 390)
		time.Sleep(6 * time.Hour)
		s.fill(0, 390)
		s.batchesRead.Store(0)
		s.fill(390, 10)
		if read := s.batchesRead.Load(); read > 4 {
			t.Errorf("%d batches were loaded", read)
		}
		if _, err := chat(s.start()).RedactJSON(t.Context(), []byte(`{"code":"one too many"}`)); !errors.Is(err, redact.ErrSessionFull) {
			t.Error(err)
		}
	})
}

func TestAnIndexOutlastsExpiryAndNotThePurge(t *testing.T) {
	ledger.IndexSmallLogs(t)
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		early := s.fill(0, 300)
		restored := must.Get(chat(s.start()).Restore(t.Context(), early[1], alice))
		time.Sleep(90 * time.Minute)
		late := s.fill(300, 300)
		running := s.open()
		for range 12 { // enough for the traces to be looked up in the index
			must.Get(chat(running).Redact(t.Context(), "?"))
		}
		time.Sleep(31 * time.Minute)

		s.startsQuickly(300, late)
		for _, m := range []*redact.Manager{running, s.start()} {
			if got := must.Get(chat(m).Restore(t.Context(), early[0], alice)); !strings.Contains(got, "expired") {
				t.Errorf("restored as %q", got)
			}
			if got := must.Get(chat(m).Redact(t.Context(), "KX-000000 "+restored)); !strings.HasPrefix(got, "KX-000000 <REDACT:CODE:") {
				t.Errorf("masked as %q", got)
			}
			check(t, m.Close())
		}
		time.Sleep(27 * time.Hour)
		s.start()
		if rows := s.indexRows(); rows > 0 {
			t.Errorf("%d rows of the index are left", rows)
		}
	})
}

func TestHashesOfExpiredValuesLeaveASegmentThatNeverExpires(t *testing.T) {
	ledger.IndexSmallLogs(t)
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.rules = `staff = { type = "json_path", paths = ["$.staff"], category = "STAFF", cross_session_stable = true }`
		m := s.start()
		store(t, chat(m), "staff", codes(100, 60)...)
		lasting := store(t, m.Shared("alice"), "code", codes(0, 10)...)
		check(t, m.Close())
		size := func() (bytes int) {
			query := `SELECT sum(length(sealed_values)) FROM redactkit_batches WHERE seq < 0`
			check(t, s.db.QueryRowContext(t.Context(), query).Scan(&bytes))
			return bytes
		}
		before := size()
		time.Sleep(27 * time.Hour)
		check(t, s.open().Close())
		if after := size(); after > before/2 {
			t.Errorf("the index had %d bytes, and has %d", before, after)
		}
		s.startsQuickly(0, lasting)
	})
}

func TestARenewedNameKeepsItsSpellingsWhenItsIndexedCopyExpires(t *testing.T) {
	ledger.IndexSmallLogs(t)
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		store(t, chat(s.startWhole()), "name", "Ondrel Varrow")
		s.fill(0, 100)
		time.Sleep(2*time.Hour - time.Second)
		m := s.start()
		store(t, chat(m), "name", "Ondrel Varrow")
		time.Sleep(time.Second)
		if got := must.Get(chat(m).Redact(t.Context(), "ovarrow")); got == "ovarrow" {
			t.Error("the spelling is not masked")
		}
	})
}

func TestProcessesIndexOneLogAtOnce(t *testing.T) {
	ledger.IndexSmallLogs(t)
	for name, open := range map[string]func(*testing.T) *site{
		"SQLite": func(t *testing.T) *site { return newSite(t) },
		"PostgreSQL": func(t *testing.T) *site {
			db := must.Get(sql.Open("pgx", testdb.Postgres(t).URL))
			t.Cleanup(func() { check(t, db.Close()) })
			return &site{t: t, db: db, vault: must.Get(sqlvault.Postgres(t.Context(), db)), keys: [][]byte{firstKey}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			const writers, rounds, each = 4, 8, 15
			tokens := make([]string, writers*rounds*each)
			first := s.fill(len(tokens), 60)
			var running sync.WaitGroup
			for writer := range writers {
				running.Go(func() {
					for round := range rounds {
						at := (writer*rounds + round) * each
						copy(tokens[at:], s.fill(at, each))
						text := strings.Join(codes(len(tokens), 60), " ")
						if got, err := chat(s.start()).Redact(t.Context(), text); got != strings.Join(first, " ") {
							t.Errorf("masked as %.200q, %v", got, err)
						}
					}
				})
			}
			running.Wait()
			check(t, s.open().Close())
			s.startsQuickly(0, tokens)
			must.Get(s.start().Erase(t.Context(), "alice", "KX-000000"))
			knows(t, s.start(), 1, tokens[1:])
		})
	}
}

func TestCallsGoOnWhileALedgerIsIndexedAndLightened(t *testing.T) {
	ledger.IndexSmallLogs(t)
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		tokens := s.fill(0, 400)
		m := s.start()
		var running sync.WaitGroup
		for caller := range 4 {
			running.Go(func() {
				for round := range 10 {
					first := (caller*10 + round) * 10
					want := tokens[first : first+10]
					if got := store(t, chat(m), "cells", codes(first, 10)...); !slices.Equal(got, want) {
						t.Errorf("masked as %q", got)
					}
					store(t, chat(m), "code", codes(1000+first, 10)...)
					time.Sleep(15 * time.Second) // every other call meets the manager's upkeep
				}
			})
		}
		running.Wait()
	})
}
