package dbconn

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

const benchJoin = "SELECT c.id, c.name, c.city, c.notes, o.total FROM customers c JOIN orders o ON o.customer_id = c.id"

// BenchmarkRows compares 1,000 masked rows, all new to the session, with a bare driver's query
// and JSON encoding. ×bare counts the driver's connecting too, and ×open does not. Each is a
// ratio of medians.
func BenchmarkRows(b *testing.B) {
	for _, driver := range drivers {
		f := open(b, driver)
		f.source.MaxRows = 1000
		var customers, orders []string
		for i := 4; i <= 1000; i++ {
			customers = append(customers, fmt.Sprintf("(%d, 'Customer Number %d', 'Kaohsiung', NULL, 'prefers delivery after six')", i, i))
			orders = append(orders, fmt.Sprintf("(%d, %d, 12.50)", i+100, i))
		}
		f.exec("INSERT INTO customers VALUES " + strings.Join(customers, ","))
		f.exec("INSERT INTO orders (id, customer_id, total) VALUES " + strings.Join(orders, ","))
		b.Run(driver+"/select", func(b *testing.B) { compare(b, f, "db_select", `"table":"customers"`, "SELECT * FROM customers") })
		b.Run(driver+"/join", func(b *testing.B) { compare(b, f, "db_query", sqlArg(benchJoin), benchJoin) })
	}
}

func compare(b *testing.B, f *fixture, tool, args, statement string) {
	connect := func() *sql.DB {
		switch f.source.Driver {
		case "mysql":
			return must.Get(sql.Open("mysql", must.Get(mysqlConfig(f.source.URL)).FormatDSN()))
		case "sqlite":
			return must.Get(sql.Open("sqlite3", "file:"+f.dir+"/shop%20%3f%23.db"))
		}
		return must.Get(sql.Open("pgx", f.source.URL))
	}
	f = f.unaudited(b)
	kept := connect()
	defer func() { _ = kept.Close() }()
	runs := []func(){
		func() { must.Get(f.call(tool, args)) },
		func() {
			db := connect()
			selectBare(db, statement)
			must.Do(db.Close())
		},
		func() { selectBare(kept, statement) },
	}
	times := make([][]time.Duration, len(runs))
	for b.Loop() {
		must.Do(f.session.Forget(b.Context()))
		for i, run := range runs {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return float64(slices.Sorted(slices.Values(times[i]))[len(times[i])/2]) }
	b.ReportMetric(median(0)/1e6, "ms")
	b.ReportMetric(median(0)/median(1), "×bare")
	b.ReportMetric(median(0)/median(2), "×open")
}

func selectBare(db *sql.DB, statement string) {
	rows := must.Get(db.Query(statement))
	columns := must.Get(rows.Columns())
	cells, scans := make([]any, len(columns)), make([]any, len(columns))
	for i := range cells {
		scans[i] = &cells[i]
	}
	var all []map[string]any
	for rows.Next() {
		must.Do(rows.Scan(scans...))
		row := map[string]any{}
		for i, column := range columns {
			row[column] = cells[i]
			if text, ok := cells[i].([]byte); ok {
				row[column] = string(text)
			}
		}
		all = append(all, row)
	}
	must.Get(json.Marshal(all))
	must.Do(rows.Err())
}

// unaudited returns a copy with no audit log.
func (f fixture) unaudited(t testing.TB) *fixture {
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(rules))), nil))
	t.Cleanup(func() { _ = m.Close() })
	f.TB, f.session = t, m.Session("alice", "chat")
	return &f
}
