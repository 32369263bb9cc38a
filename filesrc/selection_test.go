package filesrc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

const orders = `id,name,city,amount,day
1,Mira,Taipei,0.1,2025/3/9
2,Kai,Osaka,0.2,2025-03-15
3,Mira,Osaka,"1,200",2025年11月2日
007,Noor,,,
`

func where(column, op, value string) string {
	return fmt.Sprintf(`"columns":["id"],"filter":[{"column":%q,"op":%q,"value":%s}]`, column, op, value)
}

func totalOf(fn, column string) string {
	return fmt.Sprintf(`"aggregates":[{"fn":%q,"column":%q}]`, fn, column)
}

func TestSelections(t *testing.T) {
	d := newDesk(t, "o.csv.name").write("o.csv", orders)
	mira := anyToken.FindString(string(must.Get(d.table("o.csv"))))
	for args, want := range map[string]string{
		where("name", "=", `"`+mira+`"`):              "[{id:1},{id:3}]",
		where("name", "in", `["Kai","Noor"]`):         "[{id:2},{id:007}]",
		where("id", "=", `7`):                         "[{id:007}]",
		where("id", "=", `"7"`):                       "[]",
		where("city", "=", `null`):                    "[{id:007}]",
		where("city", "!=", `"Osaka"`):                "[{id:1}]",
		where("city", "!=", `null`):                   "[{id:1},{id:2},{id:3}]",
		where("CITY", "like", `"_sa%"`):               "[{id:2},{id:3}]",
		where("amount", ">", `0.1`):                   "[{id:2},{id:3}]",
		where("amount", "<=", `"0.2"`):                "[{id:1},{id:2}]",
		where("day", ">=", `"2025-03-10"`):            "[{id:2},{id:3}]",
		where("day", ">", `"03/10/2025"`):             "!does not start with its year",
		where("city", ">", `5`):                       "!row 2: the cell in city is not of the kind",
		where("name", "like", `"M%"`):                 "!name is masked",
		where("name", ">", `"M"`):                     "!name is masked",
		totalOf("min", "name"):                        "!name is masked",
		totalOf("sum", "city"):                        "!row 2: the cell in city is not a number",
		totalOf("sum", "amount"):                      "[{sum_amount:1200.3}]",
		totalOf("avg", "amount"):                      "[{avg_amount:400.1}]",
		totalOf("max", "amount"):                      "[{max_amount:1200}]",
		totalOf("min", "day"):                         "[{min_day:2025/3/9}]",
		totalOf("count", "city"):                      "[{count_city:3}]",
		`"group_by":["name"],` + totalOf("count", ""): "[{name:<Mira>,count:2},{name:<Kai>,count:1},{name:<Noor>,count:1}]",
		`"group_by":["city"],"offset":1,"limit":1,` + totalOf("sum", "amount"):      "[{city:Osaka,sum_amount:1200.2}]",
		`"filter":[{"column":"id","op":"=","value":9}],` + totalOf("sum", "amount"): "[{sum_amount:null}]",
		`"filters":[]`: "!unknown field",
		`"limit":-1`:   "!negative",
	} {
		d.gives(want, "o.csv", args)
	}
}

func TestTotalsOfCellsAsPeopleTypeThem(t *testing.T) {
	d := newDesk(t)
	for cells, want := range map[string]string{
		"a,n\nx,１２．５\ny,1e2\nz,−0.5":           "[{sum_n:112}]",
		"a,n\nx,7300000000000000123\ny,1":      "[{sum_n:7300000000000000124}]",
		"a;n\nx;12,5\ny;1.234,5\nz;1\u00a0000": "[{sum_n:2247}]",
		"a,n\nx,1\ny,2\n合 計,3":                 "[{sum_n:3}]",
		"a;n\nx;1.234":                         "!row 2: the cell in n has a comma or point",
		"a,n\nx,\"12,5\"":                      "!row 2: the cell in n has a comma or point",
		"a,n\nx,1\ny,NaN":                      "!row 3: the cell in n is not a number",
		"a,n\nx,$5":                            "!is not a number",
		"a,n\nx,1e999999999":                   "!is not a number",
	} {
		d.write("a.csv", cells).gives(want, "a.csv", totalOf("sum", "n"))
	}
	d.write("a.csv", "a,n\nx,1\nTotal,1").has(must.Get(d.table("a.csv", totalOf("count", ""))), "note", "left out: 3")
	d.write("a.csv", "a\nJos\u00e9 B\nJose\u0301\u00a0B").gives("[{a:José B,count:2}]", "a.csv", `"group_by":["a"]`, totalOf("count", ""))
	d.write("a.xlsx", sheettest.XLSX("id|n\n#1|#0.1\n#2|0.2")).gives("[{sum_n:0.3}]", "a.xlsx", totalOf("sum", "n"))
	d.gives("[{id:2}]", "a.xlsx", where("id", "=", `"2.0"`))
	newDesk(t, "a.csv.*").write("a.csv", "id,a\n1,x").gives("[{a:<x>,count:1}]", "a.csv", `"group_by":["a"]`, totalOf("count", ""))
}

func TestPages(t *testing.T) {
	d := newDesk(t).write("a.csv", "n\n"+strings.Repeat("x\n", 2500)).write("long.csv", "n\n"+strings.Repeat(strings.Repeat("x", 3<<20)+"\n", 4))
	for _, c := range []struct{ path, args, rows, truncated string }{
		{"a.csv", "", "200", "true"}, {"a.csv", `"limit":9000`, "2000", "true"},
		{"a.csv", `"offset":2300`, "200", "false"}, {"a.csv", `"offset":9000`, "0", "false"}, {"long.csv", "", "3", "true"},
	} {
		out := must.Get(d.table(c.path, c.args))
		if want := `"row_count":` + c.rows + `,"truncated":` + c.truncated; !strings.Contains(string(out), want) {
			t.Errorf("%v: no %s", c, want)
		}
	}
}
