package dbconn

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func testQuery(f *fixture) {
	runs := map[string]string{
		"SELECT city, count(*) AS n FROM customers GROUP BY city ORDER BY 2;":                                                      `[{"city":"Osaka","n":1},{"city":"Taipei","n":2}]`,
		"/* a; */ SELECT ';--' AS s, 2*3 AS p -- b\n":                                                                              `[{"s":";--","p":6}]`,
		"SELECT c.city, sum(o.items) > 3 AS big FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.city ORDER BY 1": `[{"city":"Osaka","big":`,
		"WITH t (c) AS (SELECT city FROM customers) SELECT upper(c) AS u FROM t UNION SELECT 'A' ORDER BY 1":                       `[{"u":"A"},{"u":"OSAKA"},`,
		"SELECT id, rank() OVER (ORDER BY items DESC) AS r FROM orders WHERE id IN (10, 12) ORDER BY id":                           `[{"id":10,"r":2},`,
		"SELECT name AS x, id + 1 AS y FROM customers WHERE city = 'Osaka'":                                                        `[{"x":"<T>","y":4}]`,
		"SELECT * FROM customers c WHERE id = 3":                                                                                   `[{"id":3,"name":"<T>","city":"Osaka","salary":null,"notes":null}]`,
		"SELECT who, quiet AS q FROM people WHERE id = 3":                                                                          `[{"who":"<T>","q":"<T>"}]`,
		"SELECT name FROM guesses": `"rows":[]`,
	}
	if f.is("postgres") {
		runs["SELECT city AS x, name AS x FROM customers WHERE id = 3"] = `[{"x":"Osaka","x_2":"<T>"}]`
		for _, statement := range []string{
			"SELECT y AS x FROM (SELECT name AS y, id FROM customers) s WHERE id = 3",
			"WITH t AS (SELECT * FROM customers) SELECT DISTINCT name::text AS x FROM t WHERE id = 3 AND name IS NOT NULL",
			"SELECT x FROM customers c (i, x) JOIN orders o ON o.customer_id = i WHERE i = 3 AND EXISTS (SELECT * FROM customers)",
			"SELECT j.buyer AS x FROM (pets CROSS JOIN (SELECT buyer, items FROM orders) o) j WHERE items = 4",
			"SELECT l.x FROM customers c, LATERAL (SELECT c.name AS x) l WHERE id = 3",
			`SELECT name AS ":relid", 1 AS "} {VAR :varno 1 (", 2 AS "<>" FROM customers WHERE id = 3`,
			"SELECT buyer AS x, count(DISTINCT buyer) FROM orders WHERE id = 12 GROUP BY 1",
		} {
			runs[statement] = `":"<T>"`
		}
		runs[`SELECT extract(year FROM date '2025-03-15') AS y, $q$;'$q$ || E'\'' AS s, trim(' a ') SIMILAR TO 'a%' AS m`] = `[{"y":"2025","s":";''","m":true}]`
	}
	if f.is("sqlite") {
		runs[`SELECT value FROM json_each('[4]')`] = `[{"value":4}]`
	}
	for statement, want := range runs {
		if out := f.under(f.TB, rules).gives("db_query", sqlArg(statement), want); secrets.MatchString(anyToken.ReplaceAllString(out, "")) {
			f.Errorf("%s leaked: %s", statement, out)
		}
	}
	f.source.UnmaskedSQL = true
	f.gives("db_query", sqlArg("SELECT upper(replace(name, 'z', 'b')) AS x FROM customers WHERE id = 3"), `[{"x":"BED"}]`)
}

func testDodges(f *fixture) {
	// With no rule, a column's name alone masks it, and an alias does not undo that.
	f.exec("CREATE TABLE logins (password VARCHAR(20), email TEXT, card_number TEXT, ssn TEXT, iban TEXT); INSERT INTO logins (password) VALUES ('zed-Xy81kq')")
	for _, column := range []string{"email", "card_number", "ssn", "iban"} {
		f.refuses("db_query", sqlArg("SELECT substr("+column+", 1, 3) FROM logins"), "is masked")
	}
	f.gives("db_query", sqlArg("SELECT password AS p FROM logins"), `[{"p":"<T>"}]`)
}

func testWrites(f *fixture) {
	made, there := filepath.Join(f.dir, "made"), filepath.Join(f.dir, "there")
	must.Do(os.WriteFile(there, []byte("zed"), 0o644))
	attempts := []string{
		"UPDATE pets SET age = 0", "SELECT 1; UPDATE pets SET age = 0", "/* a */ COMMIT; UPDATE pets SET age=0", "SELECT 1; /*! UPDATE pets SET age=0 */",
		"WITH u AS (UPDATE pets SET age=0 RETURNING id) SELECT * FROM u", "WITH u AS (SELECT 1) DELETE FROM pets", "CREATE TABLE made (a int)",
		"SELECT * INTO made FROM pets", "SELECT * FROM pets FOR UPDATE", "SELECT 'a", "", "SET TRANSACTION READ WRITE",
	}
	switch f.source.Driver {
	case "postgres":
		f.exec(`CREATE SEQUENCE counter; CREATE EXTENSION dblink;
			CREATE FUNCTION peek(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT pg_read_file($1)';
			CREATE FUNCTION upper(boolean) RETURNS text IMMUTABLE LANGUAGE sql AS $$SELECT pg_read_file('there')$$;
			CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = peek); CREATE DOMAIN path_of AS text CHECK (peek(VALUE) <> '');
			CREATE VIEW files AS SELECT pg_read_file('` + there + `') AS body`)
		for call := range strings.SplitSeq(`nextval('counter')|set_config('role', 'root', false)|pg_advisory_lock(1)|pg_notify('a', 'b')|pg_sleep(0)|`+
			`pg_logical_emit_message(false, 'a', 'b')|lo_from_bytea(0, 'a')|query_to_xml('SELECT name FROM customers', true, true, '')|`+
			`pg_read_file('`+there+`')|pg_catalog."pg_read_file"('`+there+`')|lo_export(1, '`+made+`')|lo_unlink(1)|pg_ls_dir('.')|`+
			`pg_create_physical_replication_slot('s')|dblink_exec('`+f.source.URL+`', 'UPDATE pets SET age = 0')|pg_terminate_backend(0)|`+
			`(0::float8).pg_sleep|peek('`+there+`')|upper(true)|### '`+there+`'|body FROM files|table_to_xml('customers', true, true, '')`, "|") {
			f.refuses("db_query", sqlArg("SELECT "+call), "is not allowed")
		}
		attempts = append(attempts, `SELECT U&"pg\005fsleep"(0)`, "SELECT '"+there+"'::path_of", "SELECT * FROM pg_stats", "SELECT rolpassword FROM pg_authid",
			"SELECT E'a'\n'\\'; UPDATE pets SET age = 0; --'", "SELECT 1 --\r; UPDATE pets SET age = 0", "SELECT 1 AS a$b$; UPDATE pets SET age = 0; --$b$",
			`SELECT 1 AS "`+strings.Repeat("}", 60)+`"`)
	case "mysql":
		f.exec("CREATE FUNCTION `position`(a text) RETURNS text RETURN load_file(a)")
		f.exec("/*M! CREATE SEQUENCE counter */")
		attempts = append(attempts, "SELECT 1 INTO OUTFILE '"+made+"'", "SELECT 1e0into DUMPFILE '"+made+"'", "SELECT LOAD_FILE('"+there+"')",
			"SELECT `load_file`('"+there+"')", "SELECT load_file/**/('"+there+"')", "SELECT position ('"+there+"')", "SELECT GET_LOCK('a', 0)", "SELECT @v := 1",
			"SELECT sleep(0)", "SELECT benchmark(1, 1)", "SELECT 1 /*M! , sleep(0) */", "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1", "SELECT 1--sleep(0)",
			"SET STATEMENT max_statement_time = 0 FOR SELECT 1", "SELECT * FROM mysql.user", "SELECT * FROM INFORMATION_SCHEMA . PROCESSLIST",
			"SELECT NEXT VALUE FOR counter", `SELECT '\'', sleep(0) -- '`, "SELECT 1 FROM pets LOCK IN SHARE MODE")
	default:
		attempts = append(attempts, "ATTACH '"+made+"' AS m", "VACUUM INTO '"+made+"'", "PRAGMA query_only = 0", "SELECT * FROM pragma_database_list",
			"SELECT load_extension('"+there+"')", "CREATE TEMP TABLE t (a)", "SELECT $a(') ; UPDATE pets SET age = 0 --'")
	}
	for _, statement := range attempts {
		f.refuses("db_query", sqlArg(statement), "")
	}
	// The layers behind the guard hold without it.
	for _, statement := range []string{
		"COMMIT; UPDATE pets SET age = 0", "UPDATE pets SET age = 0", "CREATE TABLE made (a int)", "VACUUM INTO '" + made + "'",
		"WITH u AS (UPDATE pets SET age=0 RETURNING id) SELECT * FROM u",
	} {
		_, err := use(context.Background(), f.source, nil, func(c *call) (any, error) {
			return nil, c.run(c.ctx, statement, nil, &rawRows{limit: 1}, true)
		})
		if err == nil {
			f.Errorf("the driver ran %s", statement)
		}
	}
	f.gives("db_select", `"table":"pets"`, `[{"id":1,"age":7}]`)
	f.refuses("db_select", `"table":"made"`, "no table")
	if _, err := os.Stat(made); err == nil {
		f.Error("a file was made")
	}
}

func testOwnQuirks(f *fixture) {
	switch f.source.Driver {
	case "postgres":
		f.exec(`CREATE TABLE staff (id int, gone int, nick text) PARTITION BY LIST (id); ALTER TABLE staff DROP gone;
			CREATE TABLE staff_1 PARTITION OF staff FOR VALUES IN (1); INSERT INTO staff VALUES (1, 'zed');
			CREATE MATERIALIZED VIEW roster AS SELECT nick AS n FROM staff;
			CREATE SCHEMA other; CREATE TABLE other.pets (secret int)`)
		g := f.under(f.TB, strings.Replace(rules, "orders.buyer", "staff.nick", 1))
		g.gives("db_select", `"table":"staff_1"`, `[{"id":1,"nick":"<T>"}]`)
		g.gives("db_query", sqlArg("SELECT nick AS x FROM staff"), `[{"x":"<T>"}]`)
		g.gives("db_select", `"table":"roster"`, `[{"n":"<T>"}]`)
		g.source.AllowedTables = []string{"pets"}
		g.gives("db_select", `"table":"public.pets"`, `"age":7`)
		g.refuses("db_select", `"table":"other.pets"`, "allowed_tables")
	case "mysql":
		g := f.under(f.TB, strings.Replace(rules, "orders.buyer", "pets.id", 1))
		g.refuses("db_query", sqlArg("SELECT _rowid + 0 FROM pets"), "is masked")
	default:
		f.exec(`CREATE TABLE odd (t DATETIME); INSERT INTO odd VALUES ('next week'), (1700000000)`)
		f.gives("db_select", `"table":"odd"`, `[{"t":"next week"},{"t":1700000000}]`)
		g := f.under(f.TB, strings.Replace(rules, "orders.buyer", "pets.id", 1))
		g.refuses("db_query", sqlArg("SELECT rowid + 0 FROM pets"), "is masked")
	}
}
