package dbconn

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

func testSelect(f *fixture) {
	for args, want := range map[string]string{
		`"table":"customers","order_by":"id","limit":1`:                                                                                                                                            `{"rows":[{"id":1,"name":"<T>","city":"Taipei","salary":"<T>","notes":"ask <T>"}],"row_count":1,"truncated":true,"note":"More rows`,
		`"table":"Customers","columns":["ID","name","name"],"order_by":["id desc"]`:                                                                                                                `[{"id":3,"name":"<T>","name_2":"<T>"},`,
		`"table":"customers","columns":["id"],"filter":[{"column":"city","op":"like","value":"O%"}]`:                                                                                               `[{"id":3}]`,
		`"table":"customers","columns":["id"],"filter":[{"column":"id","op":">=","value":2},{"column":"city","op":"!=","value":"Osaka"}]`:                                                          `[{"id":2}]`,
		`"table":"customers","columns":["id"],"filter":[{"column":"salary","op":"=","value":null}]`:                                                                                                `[{"id":3}]`,
		`"table":"customers","columns":["id"],"filter":[{"column":"id","op":"in","value":[]}]`:                                                                                                     `"rows":[]`,
		`"table":"customers","filter":[{"column":"city","op":"=","value":"x' OR '1'='1"}]`:                                                                                                         `"rows":[]`,
		`"table":"customers","filter":[{"column":"name","op":"=","value":0}]`:                                                                                                                      `"rows":[]`,
		`"table":"orders","group_by":["city"],"order_by":"sum_total desc","aggregates":[{"fn":"sum","column":"total"},{"fn":"count"},{"fn":"sum","column":"items"},{"fn":"avg","column":"items"}]`: `{"city":"Taipei","sum_total":"0.35","count":2,"sum_items":3,"avg_items":1.5`,
		`"table":"orders","group_by":["buyer"],"aggregates":[{"fn":"count","column":"buyer"}],"order_by":"count_buyer"`:                                                                            `[{"buyer":"<T>","count_buyer":1},{"buyer":"<T>","count_buyer":2}]`,
	} {
		f.gives("db_select", args, want)
	}
	for args, reason := range map[string]string{
		`"filter":[{"column":"name","op":"like","value":"M%"}]`: "is masked",
		`"filter":[{"column":"salary","op":">","value":700}]`:   "is masked",
		`"filter":[{"column":"NAME","op":"!=","value":"x"}]`:    "is masked",
		`"aggregates":[{"fn":"max","column":"salary"}]`:         "is masked",
		`"aggregates":[{"fn":"sum","column":"salary"}]`:         "is masked",
		`"order_by":"id; DROP TABLE pets"`:                      "no column",
		`"columns":["upper(name)"]`:                             "no column",
		`"columns":["id"],"group_by":["city"]`:                  "only what group_by lists",
		`"filters":[]`:                                          "unknown field",
		`"limit":"ten"`:                                         "limit has the wrong type",
	} {
		f.refuses("db_select", `"table":"customers",`+args, reason)
	}
	whole := f.under(f.TB, strings.Replace(rules, `"orders.buyer"`, `"orders.*"`, 1))
	whole.gives("db_select", `"table":"orders","group_by":["city"],"aggregates":[{"fn":"count"}],"order_by":"count"`, `[{"city":"<T>","count":1},`)
}

func testTokens(f *fixture) {
	tokens := anyToken.FindAllString(f.gives("db_select", `"table":"customers","columns":["name","salary"],"order_by":"id"`), -1)
	filter := func(column, op, value string) string {
		return fmt.Sprintf(`"columns":["id"],"order_by":"id","filter":[{"column":%q,"op":%q,"value":%s}]`, column, op, value)
	}
	name, salary, zed := `"`+tokens[0]+`"`, `"`+tokens[1]+`"`, `"`+tokens[4]+`"`
	f.gives("db_select", `"table":"orders",`+filter("buyer", "=", name), `[{"id":10},{"id":11}]`)
	f.gives("db_select", `"table":"orders",`+filter("buyer", "in", "["+zed+`,"nobody"]`), `[{"id":12}]`)
	f.gives("db_select", `"table":"customers",`+filter("salary", "=", salary), `[{"id":1}]`)
	f.gives("db_select", `"table":"customers",`+filter("name", "=", `"王小明"`), `[{"id":2}]`)
	f.refuses("db_select", `"table":"customers",`+filter("city", "<", name), "only with = and in")
	f.refuses("db_select", `"table":"customers",`+filter("name", "=", `"<REDACT:NAME:0000000000000000>"`), "not one of this session's")
	f.refuses("db_query", sqlArg("SELECT 1 FROM pets WHERE 'a' < '"+tokens[0]+"'"), "only be compared with a masked column")
	if f.is("postgres") { // whose own message would quote the value
		f.refuses("db_select", `"table":"customers",`+filter("id", "=", name), "22P02")
	}
}

func testViews(f *fixture) {
	f.gives("db_select", `"table":"people","order_by":"id desc","limit":1`, `[{"id":3,"who":"<T>","quiet":"<T>","city":"Osaka"}]`)
	f.gives("db_select", `"table":"nested","filter":[{"column":"city","op":"=","value":"Osaka"}]`, `[{"w":"<T>","city":"Osaka"}]`)
	f.refuses("db_select", `"table":"nested","filter":[{"column":"w","op":"like","value":"z%"}]`, "is masked")
	f.gives("db_query", sqlArg("SELECT count(*) AS n FROM people WHERE city = 'Taipei'"), `[{"n":2}]`)
	if f.is("sqlite") {
		return
	}
	if f.is("postgres") {
		f.exec(`CREATE FUNCTION name_of(i int) RETURNS text STABLE LANGUAGE sql AS 'SELECT name FROM customers WHERE id = i'`)
	} else {
		f.exec(`CREATE FUNCTION name_of(i int) RETURNS text READS SQL DATA RETURN (SELECT name FROM customers WHERE id = i)`)
	}
	f.exec(`CREATE VIEW wrapped AS SELECT name_of(id) AS x FROM pets`)
	f.refuses("db_select", `"table":"wrapped"`, "allowed_functions")
	f.refuses("db_query", sqlArg("SELECT x FROM wrapped"), "allowed_functions")
	f.refuses("db_query", sqlArg("SELECT name_of(1)"), "allowed_functions")
	f.source.AllowedFunctions = []string{"name_of"}
	f.gives("db_query", sqlArg("SELECT length(name_of(3)) AS n"), `[{"n":3}]`)
}

func testTypes(f *fixture) {
	f.gives("db_query", sqlArg("SELECT 7300000000000000123 AS n, 1 AS v, 2 AS v, 3 AS v_2, NULL AS z"), `[{"n":7300000000000000123,"v":1,"v_3":2,"v_2":3,"z":null}]`)
	f.exec(map[string]string{
		"postgres": `CREATE TABLE kinds (b boolean, f float8, d numeric(8,2), day date, t timestamp, z timestamptz, raw bytea, j jsonb);
			INSERT INTO kinds VALUES (true, 1.5, 12.25, '2025-03-15', '2025-03-15 09:30:00', '2025-03-15 09:30:00+08', '\x00ff', '{"a": 7300000000000000123}')`,
		"mysql": `CREATE TABLE kinds (b boolean, f double, d decimal(8,2), day date, t datetime, z timestamp, raw blob, j json);
			INSERT INTO kinds VALUES (true, 1.5, 12.25, '2025-03-15', '2025-03-15 09:30:00', '2025-03-15 09:30:00', x'00ff', '{"a": 7300000000000000123}')`,
		"sqlite": `CREATE TABLE kinds (b boolean, f real, d decimal(8,2), day date, t datetime, z timestamp, raw blob, j json);
			INSERT INTO kinds VALUES (true, 1.5, 12.25, '2025-03-15', '2025-03-15 09:30:00', '2025-03-15T01:30:00Z', x'00ff', '{"a": 7300000000000000123}')`,
	}[f.source.Driver])
	const row = `[{"b":true,"f":1.5,"d":"12.25","day":"2025-03-15","t":"2025-03-15T09:30:00","z":"2025-03-15T01:30:00Z","raw":"AP8=","j":{"a":7300000000000000123}}]`
	f.gives("db_select", `"table":"kinds"`, row)
	f.gives("db_query", sqlArg("SELECT * FROM kinds"), row)
	for column, value := range map[string]string{
		"b": "true", "f": "1.5", "d": `"12.25"`, "day": `"2025-03-15"`, "t": `"2025-03-15T09:30:00"`, "z": `"2025-03-15T01:30:00Z"`, "raw": `"AP8="`,
	} {
		f.gives("db_select", `"table":"kinds","filter":[{"column":"`+column+`","op":"=","value":`+value+`}]`, row)
	}
	if f.is("postgres") {
		f.gives("db_query", sqlArg(`SELECT '00000000-0000-4000-8000-0000000000ab'::uuid AS u, ARRAY[[1,2],[3,NULL]] AS a, ARRAY['x,"y'] AS s,
			'{}'::int[] AS e, 'NaN'::float8 AS f, interval '90 minutes' AS i, '(1,2)'::point AS p`),
			`[{"u":"00000000-0000-4000-8000-0000000000ab","a":[[1,2],[3,null]],"s":["x,\"y"],"e":[],"f":"NaN","i":"PT1H30M","p":"(1,2)"}]`)
	}
}

func testCaps(f *fixture) {
	const count = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) "
	f.gives("db_query", sqlArg(count+"SELECT i FROM n LIMIT 800")+`,"limit":5000`, `"row_count":200,"truncated":true`, "do not total")
	f.source.MaxRows = 99999
	f.gives("db_query", sqlArg(count+"SELECT a.i FROM n a, n b, n c"), `"row_count":1000,"truncated":true`)
	text := func(n int) string {
		if f.is("sqlite") {
			return fmt.Sprintf("printf('%%%d.s', '')", n)
		}
		return fmt.Sprintf("repeat(' ', %d)", n)
	}
	f.gives("db_query", sqlArg(count+"SELECT "+text(100_000)+" AS s FROM n"), `"row_count":20,"truncated":true`)
	f.refuses("db_query", sqlArg("SELECT "+text(3_000_000)), "2 MiB")
	f.source.TimeoutMS = 1500
	f.refuses("db_query", sqlArg(count+"SELECT sum(a.i + b.i + c.i + d.i) AS slow FROM n a, n b, n c, n d"), "timeout_ms")
	running := map[string]string{
		"postgres": "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'FETCH%'",
		"mysql":    "SELECT count(*) FROM information_schema.PROCESSLIST WHERE info LIKE 'WITH%slow%'", "sqlite": "SELECT 0",
	}[f.source.Driver]
	for n, deadline := 1, time.Now().Add(30*time.Second); n > 0; time.Sleep(10 * time.Millisecond) {
		if must.Do(f.db.QueryRow(running).Scan(&n)); time.Now().After(deadline) {
			f.Fatal("the server is still at work")
		}
	}
}

func testErrors(f *fixture) {
	f.refuses("db_query", sqlArg("SELECT nope FROM pets"), "nope")
	f.refuses("db_query", sqlArg(map[string]string{
		"postgres": "SELECT notes::int FROM customers",
		"mysql":    "SELECT 9223372036854775807 + length(notes) FROM customers",
		"sqlite":   "SELECT json_extract('{}', notes) FROM customers",
	}[f.source.Driver]), "the query failed")
	for _, url := range []string{
		strings.Replace(f.source.URL, testdb.Password, testdb.Password+"x", 1) + "x", f.source.Driver + "://u:" + testdb.Password + "%zz@[",
	} {
		f.source.URL = url
		f.refuses("db_tables", "", "")
	}
}

func testGrants(f *fixture) {
	f.gives("db_sources", "", `{"sources":[{"name":"shop","driver":"`+f.source.Driver+`"},{"name":"broken","error":"it is gone"}]}`)
	f.refuses("db_tables", `"source":"payroll"`, "no grant")
	f.source.AllowedTables = []string{"Orders"}
	if out := f.gives("db_tables", "", `{"tables":[{"name":"orders","kind":"table","columns":[{"name":"id","type":"`); strings.Contains(out, "pets") {
		f.Error(out)
	}
	if out := f.gives("describe_table", `"table":"orders"`); strings.Contains(out, "customers") {
		f.Error("a relation names a table that is not allowed:", out)
	}
	for _, tool := range []string{"db_select", "describe_table"} {
		f.refuses(tool, `"table":"customers"`, "allowed_tables")
	}
}

func TestValidate(t *testing.T) {
	err := Source{Driver: "sqlite", AllowedTables: []string{"*", "a"}, Role: "r", MaxRows: -1}.Validate()
	if err == nil || strings.Count(err.Error(), "\n") != 3 {
		t.Errorf("want four mistakes, got %v", err)
	}
	if _, err := (Source{}).Tables(context.Background(), nil); err == nil {
		t.Error("an empty source was used")
	}
}
