package dbconn

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var concatenation = regexp.MustCompile(`CONCAT\(([^()]*)\)`)

// spell turns CONCAT(a; b) into the engine's concatenation.
func (f *fixture) spell(statement string) string {
	return concatenation.ReplaceAllStringFunc(statement, func(call string) string {
		if f.is("mysql") {
			return strings.ReplaceAll(call, ";", ",")
		}
		return "(" + strings.ReplaceAll(strings.TrimPrefix(call, "CONCAT("), ";", " ||")
	})
}

// pick returns the text for the fixture's engine.
func (f *fixture) pick(postgres, mysql, sqlite string) string {
	return map[string]string{"postgres": postgres, "mysql": mysql, "sqlite": sqlite}[f.source.Driver]
}

// answers checks that a query, in a new session, hides every secret and restores to the direct answer.
func (f *fixture) answers(config, statement string) {
	f.Helper()
	g := f.under(f.TB, config)
	statement = f.spell(statement)
	out, err := g.call("db_query", sqlArg(statement))
	if err != nil {
		f.Errorf("%s: %v", statement, err)
		return
	}
	if secrets.MatchString(anyToken.ReplaceAllString(out, "")) {
		f.Errorf("%s leaked: %s", statement, out)
	}
	var restored Result
	must.Do(json.Unmarshal(g.restore(out), &restored))
	direct := must.Get(f.source.Query(f.Context(), statement, 0, nil))
	if got, want := fmt.Sprintf("%s", restored.Rows), fmt.Sprintf("%s", direct.Rows); got != want {
		f.Errorf("%s\n got %s\nwant %s", statement, got, want)
	}
}

func testAnalyst(f *fixture) {
	list := f.pick("string_agg(buyer, ', ' ORDER BY buyer)", "group_concat(buyer ORDER BY buyer SEPARATOR ', ')", "group_concat(buyer, ', ')")
	f.exec("CREATE VIEW spending AS SELECT c.id, c.name, c.city, sum(o.items) AS items, count(c.salary) AS paid, " + list +
		" AS buyers FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id, c.name, c.city")
	defer f.exec("DROP VIEW spending")
	for statement := range strings.SplitSeq(`SELECT c.name, sum(o.items) AS n FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id, c.name ORDER BY n DESC
SELECT CONCAT(c.name; ' '; o.buyer) AS both_names FROM customers c JOIN orders o ON o.customer_id = c.id ORDER BY both_names, o.id
SELECT CONCAT(name; ' of '; city) AS label FROM customers ORDER BY id
SELECT name FROM customers ORDER BY name DESC
SELECT name AS x FROM customers ORDER BY 1
SELECT max(name) AS z, min(salary) AS a, count(DISTINCT name) AS n, count(salary) AS m FROM customers
SELECT name AS who, 'customer' AS kind FROM customers UNION SELECT buyer, 'buyer' FROM orders ORDER BY 1, 2
SELECT name FROM customers EXCEPT SELECT buyer FROM orders
SELECT id, name FROM customers UNION ALL SELECT id, NULL FROM pets ORDER BY id, name
SELECT c.id, o.id AS oid FROM customers c JOIN orders o ON lower(o.buyer) = lower(c.name) ORDER BY 2
SELECT id FROM customers WHERE name IN (SELECT buyer FROM orders) AND name NOT IN ('x', 'y') AND name <> '' ORDER BY id
SELECT id FROM customers WHERE (name, city) IN (SELECT buyer, city FROM orders) ORDER BY id
SELECT id FROM customers WHERE name = 'zed' OR salary = 731 OR salary IS NULL ORDER BY id
SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.buyer = c.name)
SELECT (SELECT name FROM customers WHERE id = o.customer_id) AS x FROM orders o ORDER BY id
WITH t (i, who) AS (SELECT id, name FROM customers) SELECT who AS x FROM t WHERE i > 1 ORDER BY who
SELECT x FROM (SELECT upper(name) AS x, id FROM customers) s ORDER BY id
SELECT count(*) AS n FROM (SELECT DISTINCT lower(buyer) FROM orders) s
SELECT buyer, count(*) AS n FROM orders GROUP BY buyer HAVING count(*) > 1
SELECT lag(buyer) OVER (ORDER BY id) AS before_it, row_number() OVER (PARTITION BY buyer ORDER BY id) AS n FROM orders ORDER BY id
SELECT rank() OVER w AS r FROM customers WINDOW w AS (ORDER BY name) ORDER BY id
SELECT coalesce(name, 'n/a') AS x, CASE WHEN id = 1 THEN name END AS y, CASE name WHEN 'zed' THEN 1 ELSE 0 END AS z FROM customers ORDER BY id
SELECT name, city, items, paid, buyers FROM spending WHERE city LIKE 'T%' AND items > 1 AND paid > 0
SELECT * FROM orders o JOIN (SELECT id AS customer_id, name FROM customers) c USING (customer_id) ORDER BY id
SELECT * FROM (SELECT id AS customer_id, name FROM customers) c RIGHT JOIN orders o USING (customer_id) ORDER BY id
SELECT c.*, o.buyer FROM customers c, orders o WHERE o.customer_id = c.id ORDER BY o.id
WITH RECURSIVE r (i, who) AS (SELECT id, name FROM customers WHERE id = 1 UNION ALL SELECT c.id, c.name FROM r JOIN customers c ON c.id = r.i + 1) SELECT who FROM r ORDER BY i
SELECT `+list+` AS x FROM orders
SELECT floor(sqrt(items)) AS n, power(items, 2) AS p FROM orders ORDER BY id`, "\n") {
		f.answers(rules, statement)
	}
	f.gives("db_select", `"table":"spending","order_by":"name","limit":"1"`, `{"id":1,"name":"<T>","city":"Taipei","items":`, `"paid":2,"buyers":"<T>"}`)
	f.gives("db_select", `"table":"orders","columns":"[\"id\"]","order_by":"id","offset":2`, `[{"id":12}]`)
}

func testOracles(f *fixture) {
	many := make([]string, 21)
	for i := range many {
		many[i] = fmt.Sprintf("'guess %d'", i)
	}
	oracles := `SELECT salary + 0 FROM customers
SELECT sum(salary) FROM customers
SELECT id FROM customers WHERE name LIKE 'M%'
SELECT id FROM customers WHERE name BETWEEN 'A' AND 'N'
SELECT id FROM customers WHERE name IN (` + strings.Join(many, ", ") + `)
SELECT substr(name, 1, 1) FROM customers
SELECT length(x) FROM (SELECT c.name AS x FROM customers c) s
SELECT CAST(name AS CHAR(1)) FROM customers
SELECT city FROM customers UNION SELECT name FROM customers
SELECT name FROM customers UNION ALL SELECT 'N' ORDER BY 1
SELECT id FROM customers ORDER BY CASE WHEN id = 1 THEN name ELSE 'N' END
SELECT DISTINCT coalesce(name, 'N') FROM customers
SELECT count(*) FROM customers GROUP BY CASE WHEN id = 1 THEN name ELSE 'N' END
SELECT max(CASE WHEN id = 1 THEN name ELSE 'N' END) FROM customers
SELECT rank() OVER (ORDER BY CASE WHEN id = 1 THEN name ELSE 'N' END) FROM customers
SELECT CASE WHEN id = 1 THEN name ELSE 'N' END AS x FROM customers ORDER BY x
SELECT * FROM (SELECT id, CASE WHEN id = 1 THEN name ELSE 'N' END AS x FROM customers) s ORDER BY 2
SELECT name FROM customers UNION SELECT CONCAT('N'; buyer) FROM orders
SELECT lag(name, 1, 'N') OVER (ORDER BY id) AS x FROM customers ORDER BY x
SELECT CONCAT(c.name; g.name) FROM customers c, guesses g
SELECT coalesce(c.name, g.name) FROM customers c, guesses g
SELECT c.id FROM customers c JOIN guesses g ON g.name = c.name
SELECT id FROM customers WHERE name IN (SELECT name FROM guesses)
SELECT id FROM customers WHERE name = (SELECT 'zed')
SELECT id FROM customers WHERE name = city
SELECT id FROM customers NATURAL JOIN (SELECT 'zed' AS name) g
SELECT id FROM customers JOIN guesses USING (name)
SELECT id FROM customers NATURAL JOIN guesses
SELECT a.id FROM customers a, customers b WHERE a.name < b.name
SELECT id FROM customers WHERE (name, id) < ('N', 0)
SELECT city FROM customers GROUP BY city HAVING min(salary) > 700
SELECT count(*) OVER (ORDER BY salary RANGE BETWEEN 90 PRECEDING AND CURRENT ROW) FROM customers
SELECT count(*) OVER (w RANGE BETWEEN 90 PRECEDING AND CURRENT ROW) FROM customers WINDOW w AS (ORDER BY salary)
SELECT count(CASE WHEN name < 'N' THEN 1 END) FROM customers
WITH t (a, b, c, d, e) AS (SELECT * FROM customers) SELECT substr(b, 1, 1) FROM t
SELECT substr(w, 1, 1) FROM nested
SELECT id FROM people WHERE quiet > 'a'
SELECT (SELECT substr(name, 1, 1) FROM pets) FROM customers
WITH RECURSIVE r (a, b, n) AS (SELECT name, NULL, 0 FROM customers UNION ALL SELECT b, a, n + 1 FROM r WHERE n < 1) SELECT length(b) FROM r
`
	if f.is("postgres") {
		oracles = strings.Replace(oracles, "SELECT name, NULL, 0", "SELECT name::text, NULL::text, 0", 1)
	}
	oracles += f.pick(`SELECT c FROM customers c
SELECT row_to_json(c) FROM customers c
SELECT c::text FROM public.customers c
SELECT count(*) FILTER (WHERE name > 'N') FROM customers
SELECT u FROM customers, unnest(string_to_array(name, NULL)) u
SELECT v FROM customers, LATERAL (VALUES (name), ('a')) x (v)
SELECT name::varchar(1) FROM customers
SELECT name::int FROM customers
SELECT 1 FROM pets LIMIT (SELECT salary FROM customers LIMIT 1)
SELECT 1 FROM pets TABLESAMPLE SYSTEM ((SELECT min(salary) FROM customers) / 10)
SELECT rank('N') WITHIN GROUP (ORDER BY name) FROM customers
SELECT id FROM customers WHERE name = ANY (SELECT chr(g) FROM generate_series(1, 99) g)
SELECT id FROM customers WHERE name = ANY (string_to_array('a b', ' '))
SELECT id FROM customers WHERE name > ALL (SELECT buyer FROM orders)
SELECT NULL::name UNION ALL SELECT name FROM customers
SELECT greatest(name, 'N') FROM customers
SELECT (array_agg(name))[1] < 'N' FROM customers
SELECT length(name) FROM (TABLE customers) t`,
		"SELECT hex(`name`) FROM shop.customers\n"+`SELECT name AS x FROM customers HAVING x > 'N'
SELECT name AS city FROM customers HAVING city > 'N'
SELECT 1, 2, 3, 4, 5 UNION SELECT c.*FROM customers c
SELECT id FROM customers WHERE name = 0
SELECT a.id FROM customers a JOIN customers b ON a.name = b.salary
SELECT name || 'x' FROM customers
(SELECT id FROM customers ORDER BY name < 'N' LIMIT 1) ORDER BY id
SELECT name FROM customers UNION SELECT buyer FROM orders ORDER BY length(name)
SELECT name AS city, rank() OVER (ORDER BY length(city)) FROM customers
SELECT (SELECT length(C.name) FROM guesses c) FROM customers C
SELECT (SELECT 1 FROM guesses HAVING name > 'N') FROM customers
SELECT id FROM customers WHERE 1 BETWEEN 0 AND name IN ('a')
SELECT j.v FROM customers, JSON_TABLE(name, '$' COLUMNS (v CHAR(1) PATH '$')) j`,
		`SELECT hex([name]) FROM main.customers
SELECT name AS x FROM customers WHERE x > 'N'
SELECT name AS x FROM customers WHERE "X" > 'N'
SELECT name AS x FROM customers JOIN pets ON x > 'N'
SELECT name AS x FROM customers WHERE (SELECT x > 'N')
SELECT id FROM 'customers' JOIN guesses USING ('name')
SELECT id FROM customers WHERE name IN guesses
SELECT length("lower(name)") FROM (SELECT lower(name), 1 AS "lower(name)" FROM customers)
SELECT length("a:1") FROM (SELECT 1 AS a, name AS a, 2 AS "a:1" FROM customers)
SELECT length(name) FROM (SELECT name COLLATE NOCASE, 1 AS name FROM customers)
SELECT name AS "true" FROM customers
SELECT iif(0, 1, salary, 2, 3) FROM customers
SELECT value FROM json_each(name), customers`)
	for statement := range strings.SplitSeq(oracles, "\n") {
		f.refuses("db_query", sqlArg(f.spell(statement)), "is masked")
	}
	f.refuses("db_select", `"table":"customers","filter":[{"column":"name","op":"in","value":[`+strings.ReplaceAll(strings.Join(many, ","), "'", `"`)+`]}]`, "20 literals")
	if f.is("sqlite") { // it would look for the column where t is used
		f.refuses("db_query", sqlArg("WITH t AS (SELECT length(name) AS n) SELECT (SELECT n FROM t) FROM customers"), "no column name")
	}
	// Where a result is cut must not depend on a masked value's length.
	padding := func(n int) string {
		return f.pick(fmt.Sprintf("repeat(' ', %d)", n), fmt.Sprintf("repeat(' ', %d)", n), fmt.Sprintf("printf('%%%d.s', '')", n))
	}
	for _, id := range []string{"1", "3"} {
		f.refuses("db_query", sqlArg("SELECT name AS a, "+padding(maxResultBytes-22)+" AS b FROM customers WHERE id = "+id), "2 MiB")
	}
}

func testBoundTokens(f *fixture) {
	f.exec(`CREATE TABLE members (id INTEGER, last_name VARCHAR(40), email VARCHAR(60));
		INSERT INTO members VALUES (1, 'O''Reilly', 'FHarris@Example.com'), (2, 'SMITH', 'fharris@example.com'), (3, 'Smith', 'x@example.com')`)
	defer f.exec("DROP TABLE members")
	if f.is("mysql") {
		f.exec("ALTER TABLE members MODIFY email VARCHAR(60) COLLATE utf8mb4_bin")
	}
	tokens := anyToken.FindAllString(f.gives("db_query", sqlArg("SELECT last_name, email FROM members ORDER BY id")), -1)
	spell := strings.NewReplacer("NAME", "'"+tokens[0]+"'", "MAIL", "'"+tokens[1]+"'")
	for condition, want := range map[string]string{
		"last_name = NAME":                          `[{"id":1}]`,
		"m.email=MAIL":                              `[{"id":1},{"id":2}]`,
		"MAIL = m.email AND last_name<>NAME":        `[{"id":2}]`,
		"email IN ('X@example.com', MAIL) AND id>1": `[{"id":2},{"id":3}]`,
		"NOT (lower(email) NOT IN (MAIL, MAIL))":    `[{"id":1},{"id":2}]`,
	} {
		f.gives("db_query", sqlArg("SELECT id FROM members m WHERE "+spell.Replace(condition)+" ORDER BY id"), want)
	}
	salary := anyToken.FindString(f.gives("db_query", sqlArg("SELECT salary FROM customers WHERE id = 2")))
	f.gives("db_query", sqlArg("SELECT id FROM customers WHERE salary = '"+salary+"'"), `[{"id":2}]`)
	for _, statement := range []string{
		"SELECT NAME", "SELECT length(NAME)", "SELECT id FROM customers WHERE city = NAME", "SELECT id FROM members WHERE NAME = 'x'",
		"SELECT id FROM customers WHERE city LIKE NAME",
	} {
		f.refuses("db_query", sqlArg(spell.Replace(statement)), "only be compared with a masked column")
	}
	f.refuses("db_query", sqlArg("SELECT id FROM members WHERE email LIKE '%"+tokens[1]+"'"), "exactly one token")
	f.gives("db_select", `"table":"members","columns":["id"],"order_by":"id","filter":[{"column":"last_name","op":"=","value":"smith"}]`, `[{"id":2},{"id":3}]`)
	f.gives("db_query", sqlArg("SELECT id FROM members WHERE last_name = 'smith' ORDER BY id"), f.pick("letter case", `[{"id":2},{"id":3}]`, "letter case"))
}

func testDecidedOnce(f *fixture) {
	f.exec(`CREATE TABLE buyers (id INTEGER, name VARCHAR(40), email VARCHAR(40)); INSERT INTO buyers VALUES (1, 'Mira Stone', 'mira@example.com');
		CREATE TABLE tracks (id INTEGER, name VARCHAR(40)); INSERT INTO tracks VALUES (1, 'Blue Train');
		CREATE TABLE actor (id INTEGER, last_name VARCHAR(40)); INSERT INTO actor VALUES (1, 'Guinness');
		CREATE VIEW played AS SELECT t.name, b.email, a.last_name FROM tracks t, buyers b, actor a`)
	defer f.exec("DROP VIEW played; DROP TABLE buyers; DROP TABLE tracks; DROP TABLE actor")
	f.source.UnmaskedColumns = []string{"actor.last_name", "customers.name"}
	for statement, want := range map[string]string{
		"SELECT name FROM buyers":                        `[{"name":"<T>"}]`,
		"SELECT name AS x FROM customers WHERE id = 1":   `[{"x":"<T>"}]`,
		"SELECT t.name, b.email FROM tracks t, buyers b": `[{"name":"Blue Train","email":"<T>"}]`,
		"SELECT * FROM played":                           `[{"name":"Blue Train","email":"<T>","last_name":"Guinness"}]`,
		"SELECT count(email) AS email FROM buyers":       `[{"email":1}]`,
		"SELECT * FROM actor WHERE last_name LIKE 'G%'":  `[{"id":1,"last_name":"Guinness"}]`,
	} {
		f.under(f.TB, "").gives("db_query", sqlArg(statement), strings.Replace(want, `"x":"<T>"`, `"x":"Mira Stone"`, 1))
		f.under(f.TB, rules).gives("db_query", sqlArg(statement), want)
	}
	f.under(f.TB, "").gives("db_select", `"table":"buyers","columns":["id","name"]`, `[{"id":1,"name":"<T>"}]`)

	partial := rules + "\n[redaction.rules.ends]\ntype = \"db_field\"\nsource = \"db\"\nfields = [\"customers.city\"]\ncategory = \"CITY\"\naction = \"partial\""
	out := f.under(f.TB, partial).gives("db_query", sqlArg(f.spell("SELECT CONCAT(city; name) AS x FROM customers WHERE id = 1")))
	if strings.Contains(out, "tone") {
		f.Errorf("one column's partial showed the end of another: %s", out)
	}
}

func testDocuments(f *fixture) {
	f.exec(`CREATE TABLE tickets (id INTEGER, meta ` + f.pick("jsonb", "json", "TEXT") + `, tags ` + f.pick("jsonb", "json", "json") + `);
		INSERT INTO tickets VALUES (1, '{"plan":"gold","first_name":"Mira","crew":[{"nick":"zed"}],"item":{"name":"Lamp"},"by":{"name":"Stone","age":3}}', '["a","b"]')`)
	defer f.exec("DROP TABLE tickets")
	at := func(path string) string {
		keys := strings.NewReplacer("[", ",", "]", "", ".", ",").Replace(path)
		return f.pick("meta #>> '{"+keys+"}'", "json_unquote(json_extract(meta, '$."+path+"'))", "meta ->> '$."+path+"'")
	}
	byField := strings.Replace(rules, "orders.buyer", "tickets.meta.crew.nick", 1)
	byPath := "[redaction.rules.nicks]\ntype = \"json_path\"\ncategory = \"NICK\"\npaths = [\"$.rows[*].meta.crew[*].nick\"]\nmatch_args = { table = \"tickets\" }"
	for _, config := range []string{byField, byPath} {
		for _, selected := range []string{"meta", "meta AS m", at("first_name") + " AS x", at("crew[0].nick") + " AS x", at("by.name") + " AS x"} {
			out := f.under(f.TB, config).gives("db_query", sqlArg("SELECT "+selected+" FROM tickets"), "<T>")
			if secrets.MatchString(anyToken.ReplaceAllString(out, "")) {
				f.Errorf("%s leaked: %s", selected, out)
			}
		}
		g := f.under(f.TB, config)
		g.gives("db_query", sqlArg("SELECT "+at("crew")+" AS x FROM tickets"), `{"nick":"<T>"}`)
		g.gives("db_select", `"table":"tickets"`, `{"nick":"<T>"}`, `"gold"`)
		g.gives("db_query", sqlArg("SELECT "+at("item.name")+" AS x FROM tickets WHERE "+at("plan")+" LIKE 'g%'"), `[{"x":"Lamp"}]`)
		g.gives("db_query", sqlArg("SELECT id FROM tickets WHERE "+at("first_name")+" = 'Mira'"), `[{"id":1}]`)
		g.gives("db_query", sqlArg("SELECT "+f.pick("jsonb_array_length", "json_length", "json_array_length")+"(tags) AS n FROM tickets"), `[{"n":2}]`)
		for _, oracle := range []string{
			at("first_name") + " LIKE 'M%'", at("crew") + " LIKE '%z%'", f.pick("meta::text", "meta", "meta") + " LIKE '%M%'",
			f.pick("EXISTS (SELECT FROM jsonb_each_text(meta))", "json_search(meta, 'one', 'M%') IS NULL", "EXISTS (SELECT 1 FROM json_each(meta))"),
		} {
			g.refuses("db_query", sqlArg("SELECT id FROM tickets WHERE "+oracle), "is masked")
		}
	}
	f.under(f.TB, "").gives("db_query", sqlArg("SELECT "+f.pick("meta->>'first_name'", "json_value(meta, '$.first_name')", "meta->>'first_name'")+" AS who FROM tickets"), `[{"who":"<T>"}]`)
	whole := f.under(f.TB, strings.Replace(rules, "orders.buyer", "tickets.meta", 1))
	whole.gives("db_query", sqlArg("SELECT "+at("plan")+" AS x FROM tickets"), `[{"x":"<T>"}]`)
	whole = whole.under(f.TB, strings.Replace(rules, "orders.buyer", "tickets.meta", 1))
	whole.source.UnmaskedColumns = []string{"tickets.meta.plan"}
	whole.gives("db_query", sqlArg("SELECT "+at("plan")+" AS x FROM tickets"), `[{"x":"gold"}]`)
}

func testCoarse(f *fixture) {
	f.exec(`CREATE TABLE users (id INTEGER, email VARCHAR(40), postal_code VARCHAR(9), birth_date DATE);
		INSERT INTO users VALUES (1, 'mira@gmail.com', '73100', '1962-02-18'), (2, 'zed@example.org', '64200', '1990-05-01')`)
	defer f.exec("DROP TABLE users")
	domain := f.pick("split_part(email, '@', 2)", "substring_index(email, '@', -1)", "substr(email, instr(email, '@') + 1)")
	at := f.pick("strpos", "instr", "instr")
	year := f.pick("extract(year FROM birth_date)::int", "year(birth_date)", "strftime('%Y', birth_date) + 0")
	allowed := map[string]string{
		"SELECT count(*) AS n FROM users WHERE email LIKE '%@gmail.com'":                         `[{"n":1}]`,
		"SELECT id FROM users WHERE lower(email) LIKE '%.org'":                                   `[{"id":2}]`,
		"SELECT " + domain + " AS email FROM users GROUP BY 1 ORDER BY 1":                        `[{"email":"example.org"},{"email":"gmail.com"}]`,
		"SELECT substr(email, " + at + "(email, '@') + 1) AS d FROM users WHERE id = 1":          `[{"d":"gmail.com"}]`,
		"SELECT substr(postal_code, 1, 2) AS postal_code FROM users WHERE postal_code LIKE '7%'": `[{"postal_code":"73"}]`,
		"SELECT " + year + " AS birth_date FROM users WHERE id = 1":                              `[{"birth_date":1962}]`,
	}
	for statement := range allowed {
		f.refuses("db_query", sqlArg(statement), "is masked")
	}
	f.source.CoarseColumns = map[string]string{"users.email": "domain", "users.postal_code": "prefix:2", "users.birth_date": "year"}
	for statement, want := range allowed {
		f.gives("db_query", sqlArg(statement), want)
	}
	for _, oracle := range []string{
		"email LIKE '%a@gmail.com'", "email LIKE '%m%'", "email LIKE 'm%'", at + "(email, '@') = 5", "substr(postal_code, 1, 3) = '731'",
		"substr(postal_code, 2, 2) = '31'", "postal_code LIKE '731%'", "birth_date < '1962-06-01'",
		"(SELECT substr(users.email, " + at + "(b.email, '@') + 1) FROM users b WHERE b.id = 2) = 'x'",
		f.spell("substr(CONCAT('@'; email), " + at + "(CONCAT('@'; email), '@') + 1) = 'x'"),
	} {
		f.refuses("db_query", sqlArg("SELECT id FROM users WHERE "+oracle), "is masked")
	}
	f.exec("INSERT INTO users (id, email) VALUES (3, 'mira.stone')")
	f.refuses("db_query", sqlArg("SELECT substr(email, "+at+"(email, '@') + 1) FROM users"), "have no @")
	f.gives("db_query", sqlArg("SELECT substr(email, nullif("+at+"(email, '@'), 0) + 1) AS d FROM users WHERE id > 1 ORDER BY id"), `[{"d":"example.org"},{"d":null}]`)
}

func testAllowedTables(f *fixture) {
	f.source.AllowedTables = []string{"orders", "people"}
	f.gives("db_query", sqlArg("SELECT p.who, count(DISTINCT o.id) AS n FROM people p JOIN orders o ON o.customer_id = p.id WHERE p.id = 1 GROUP BY p.who"), `[{"who":"<T>","n":2}]`)
	for _, statement := range []string{
		"SELECT id FROM customers", "SELECT id FROM nowhere", "SELECT 1 FROM people WHERE EXISTS (SELECT 1 FROM customers)",
		"WITH t AS (SELECT 1 FROM pets) SELECT 1", "SELECT id FROM orders UNION SELECT id FROM pets",
	} {
		f.refuses("db_query", sqlArg(statement), "allowed_tables")
	}
}

func testAccessLog(f *fixture) {
	f.gives("db_query", sqlArg("SELECT o.id FROM customers c JOIN orders o ON o.customer_id = c.id WHERE name = 'Mira Stone'"))
	f.gives("db_select", `"table":"pets"`)
	f.refuses("db_query", sqlArg("SELECT length(name) FROM customers"), "is masked")
	f.refuses("db_select", `"source":"Mira Stone","table":"pets"`+`,"limit":"x"`, "wrong type")
	var got []string
	for line := range strings.Lines(f.audit.String()) {
		var entry struct {
			Event, Source, Outcome string
			Agent                  string `json:"agent_id"`
			Tables                 []string
			Rows                   int `json:"row_count"`
		}
		must.Do(json.Unmarshal([]byte(line), &entry))
		got = append(got, fmt.Sprint(entry))
	}
	const want = "{access shop ok ann [customers orders] 2} {access shop ok ann [pets] 1} {access shop refused ann [customers] 0} {access  failed ann [] 0}"
	if strings.Join(got, " ") != want || secrets.MatchString(f.audit.String()) {
		f.Errorf("got %s", f.audit)
	}
}

// A kept connection must not keep an old idea of a table or a view.
func testSchemaChanges(f *fixture) {
	f.exec("CREATE VIEW changing AS SELECT city AS x FROM customers WHERE id = 3; CREATE TABLE growing (a TEXT); INSERT INTO growing VALUES ('zed')")
	defer f.exec("DROP VIEW changing; DROP TABLE growing")
	f.gives("db_query", sqlArg("SELECT x FROM changing"), `[{"x":"Osaka"}]`)
	f.gives("db_query", sqlArg("SELECT * FROM growing"), `[{"a":"zed"}]`)
	f.exec(f.pick("CREATE OR REPLACE", "CREATE OR REPLACE", "DROP VIEW changing; CREATE") +
		" VIEW changing AS SELECT CAST(name AS " + f.pick("varchar(40)", "char", "text") + ") AS x FROM customers WHERE id = 3")
	f.under(f.TB, rules).gives("db_query", sqlArg("SELECT x FROM changing"), `[{"x":"<T>"}]`)
	f.exec("ALTER TABLE growing RENAME COLUMN a TO last_name")
	f.under(f.TB, rules).gives("db_query", sqlArg("SELECT * FROM growing"), `[{"last_name":"<T>"}]`)
}
