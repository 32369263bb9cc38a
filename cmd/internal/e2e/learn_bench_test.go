//go:build linux

package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// inventedWord returns one of 20^syllables capitalised words.
func inventedWord(random *rand.Rand, syllables int) string {
	parts := strings.Fields("ka lo ven dri mar tesh qui on bel zar nu pho rin sal tor wyn ex ju gal mi")
	var word strings.Builder
	for range syllables {
		word.WriteString(parts[random.IntN(len(parts))])
	}
	return strings.ToUpper(word.String()[:1]) + word.String()[1:]
}

// BenchmarkLearnt compares a new process whose owner has learnt a million customers (a first and a
// last name, a mail address, a phone number and a street) with one whose owner has learnt none. The
// short text is one line; the long one has enough different words to need every shard.
func BenchmarkLearnt(b *testing.B) {
	h := NewHome(b, "[db_sources.crm]\ndriver = \"sqlite\"\nurl = \"crm.db\"\nallowed_tables = [\"*\"]\n")
	db := must(sql.Open("sqlite3", filepath.Join(h.Dir, "crm.db")))
	must(db.Exec("CREATE TABLE customers (first_name TEXT, last_name TEXT, email TEXT, phone TEXT, street TEXT)"))
	tx := must(db.Begin())
	insert := must(tx.Prepare("INSERT INTO customers VALUES (?, ?, ?, ?, ?)"))
	random := rand.New(rand.NewPCG(1, 1))
	var name string
	for i := range 1_000_000 {
		first, last := inventedWord(random, 3), inventedWord(random, 4)
		name = strings.ToLower(first + "_" + last)
		must(insert.Exec(first, last, fmt.Sprintf("%s.%s@example.com", first, last), fmt.Sprintf("+1 555 %07d", i),
			fmt.Sprintf("%d %s Road", i%900+1, inventedWord(random, 3))))
	}
	must(0, tx.Commit())
	must(0, db.Close())
	began := time.Now()
	learnt, _ := h.Run("", RedactkitPath, "db", "learn", "crm", "--owner", "learnt")
	b.Logf("%s in %s", strings.TrimSpace(learnt), time.Since(began).Round(time.Second))

	short := "Please send the invoice for last month to " + name + " before Friday."
	var long strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&long, "item%d ", i)
	}
	b.Run("short", func(b *testing.B) { compareOwners(b, h, short, name) })
	b.Run("long", func(b *testing.B) { compareOwners(b, h, long.String()+short, name) })
}

func compareOwners(b *testing.B, h *Home, text, name string) {
	var seconds, megabytes [2][]float64
	for i := 0; b.Loop(); i++ {
		for n, owner := range []string{"plain", "learnt"} {
			// time(1) forks the process, so that its peak memory is not this one's.
			cmd := h.Command("/usr/bin/time", "-f", "%M", RedactkitPath, "redact", "--owner", owner, "--session", fmt.Sprint(b.Name(), i))
			var peak strings.Builder
			cmd.Stdin = strings.NewReader(text)
			cmd.Stderr = &peak
			if out := must(cmd.Output()); owner == "learnt" && strings.Contains(string(out), name) {
				b.Fatal("the name was not masked")
			}
			var kilobytes float64
			must(fmt.Sscan(peak.String(), &kilobytes))
			usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
			seconds[n] = append(seconds[n], float64(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
			megabytes[n] = append(megabytes[n], kilobytes/1000)
		}
	}
	median := func(list []float64) float64 { return slices.Sorted(slices.Values(list))[len(list)/2] }
	b.ReportMetric(median(seconds[1])/median(seconds[0]), "×cpu")
	b.ReportMetric(median(megabytes[1])-median(megabytes[0]), "MB-more")
}
