package dbconn

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkSelect compares 1,000 masked rows through db_select with a bare
// driver's connect, query and JSON encoding, for values known and values new.
func BenchmarkSelect(b *testing.B) {
	for _, driver := range drivers {
		f := open(b, driver)
		f.source.MaxRows = 1000
		var rows []string
		for i := range 997 {
			rows = append(rows, fmt.Sprintf("(%d, 'Customer Number %d', 'Kaohsiung', NULL, 'prefers delivery after six')", i+4, i))
		}
		f.exec("INSERT INTO customers VALUES " + strings.Join(rows, ","))
		name, dsn := "pgx", f.source.URL
		switch driver {
		case "mysql":
			name, dsn = "mysql", must(mysqlConfig(dsn)).FormatDSN()
		case "sqlite":
			name, dsn = "sqlite3", "file:"+f.dir+"/shop%20%3f%23.db"
		}
		for _, values := range []string{"known", "new"} {
			b.Run(driver+"/"+values, func(b *testing.B) {
				var ours, bare time.Duration
				for b.Loop() {
					if values == "new" {
						must(0, f.session.Forget(b.Context()))
					}
					start := time.Now()
					must(f.call("db_select", `"table":"customers"`))
					middle := time.Now()
					selectBare(name, dsn)
					ours, bare = ours+middle.Sub(start), bare+time.Since(middle)
				}
				b.ReportMetric(float64(ours)/float64(bare), "×bare")
			})
		}
	}
}

func selectBare(driver, dsn string) {
	db := must(sql.Open(driver, dsn))
	rows := must(db.Query("SELECT * FROM customers"))
	columns := must(rows.Columns())
	cells, scans := make([]any, len(columns)), make([]any, len(columns))
	for i := range cells {
		scans[i] = &cells[i]
	}
	var all []map[string]any
	for rows.Next() {
		must(0, rows.Scan(scans...))
		row := map[string]any{}
		for i, column := range columns {
			if row[column] = cells[i]; cells[i] != nil {
				if text, ok := cells[i].([]byte); ok {
					row[column] = string(text)
				}
			}
		}
		all = append(all, row)
	}
	must(json.Marshal(all))
	must(0, rows.Err())
	must(0, db.Close())
}
