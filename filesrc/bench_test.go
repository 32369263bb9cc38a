package filesrc

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// BenchmarkFirstPage reads and masks the first 200 rows of a large CSV and of a small one.
func BenchmarkFirstPage(b *testing.B) {
	d := deskWith(b, "[redaction.rules.r]\ntype = 'db_field'\nsource = 'files'\ncategory = 'X'\nfields = ['*.csv.name']")
	var text strings.Builder
	text.WriteString("id,name,email,city,amount\n")
	for _, size := range []int{1, 60} {
		for i := text.Len(); text.Len() < size<<20; i++ {
			fmt.Fprintf(&text, "%d,Mira Okafor%[1]d,user%[1]d@example.org,Taipei,%d.50\n", i, i%900)
		}
		d.write(fmt.Sprint(size, ".csv"), text.String())
	}
	var took [2]time.Duration
	for b.Loop() {
		for i, name := range []string{"1.csv", "60.csv"} {
			start := time.Now()
			must.Get(d.table(name))
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms")
	b.ReportMetric(float64(took[1])/float64(took[0]), "60MiB/1MiB")
}
