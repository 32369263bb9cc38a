package dbconn

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// The two worlds have the same equality and order among their masked values, and nothing else in
// common. Each lies on its own side of the literals that the queries use.
var (
	worldNames = [2][]string{
		{"Abqwen", "Bexq", "Cyqdorvelian", "Dqa", "Eqmmon", "Fuqz"},
		{"Poq", "Rilqvarnostro", "Suqu", "Tqeodric", "Vaq", "Wyrq-on"},
	}
	worldWages = [2][]int{{1171, 1172, 1179, 2371, 2879, 3971}, {6113, 68117, 68517, 70001, 81113, 900017}}
)

const propertyRules = `
[redaction.rules.planted]
type = "db_field"
source = "db"
fields = ["folk.a", "folk.b", "folk.w", "visits.a"]
category = "PLANTED"`

func plant(f *fixture, world int) {
	name := func(i int) string { return "'" + worldNames[world][i] + "'" }
	wages := worldWages[world]
	f.exec(fmt.Sprintf(`DELETE FROM folk; DELETE FROM visits;
		INSERT INTO folk VALUES (1, %s, %s, %d, 'Kyoto'), (2, %s, %s, %d, 'Oslo'), (3, %s, NULL, %d, 'Kyoto'), (4, NULL, %s, %d, 'Lima'), (5, %s, %s, NULL, NULL);
		INSERT INTO visits VALUES (1, %s, 'Lima'), (2, %s, 'Oslo'), (3, %s, 'Lima')`,
		name(3), name(1), wages[2], name(0), name(0), wages[5], name(3), wages[0], name(5), wages[1], name(2), name(4), name(3), name(4), name(3)))
}

// A generator writes queries, most of them valid, that use masked columns in every way, safe or not.
type generator struct {
	*rand.Rand
	f *fixture
}

func (g generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

var hole = regexp.MustCompile(`<[TNBS]>`)

// fill replaces <T> with a text, <N> with a number, <B> with a test and <S> with a source.
func (g generator) fill(template string, depth int) string {
	return hole.ReplaceAllStringFunc(template, func(kind string) string {
		return g.fill(g.template(kind, depth <= 0 || g.IntN(3) == 0), depth-1)
	})
}

func (g generator) template(kind string, isLeaf bool) string {
	concat := g.f.pick("(<T> || <T>)", "concat(<T>, <T>)", "(<T> || <T>)")
	switch {
	case kind == "<T>" && isLeaf:
		return g.one("a", "a", "p.a", "b", "p.b", "town", "'M'", "' '")
	case kind == "<T>":
		return g.one(concat, concat, "lower(<T>)", "trim(<T>)", "coalesce(<T>, <T>)", "nullif(<T>, <T>)", "CASE WHEN <B> THEN <T> ELSE <T> END",
			"CASE WHEN <B> THEN <T> END", "(SELECT max(<T>) FROM visits)", "(SELECT v.a FROM visits v WHERE v.id = p.id)",
			"substr(<T>, 1, 1)", "replace(<T>, 'q', '')", "CAST(<T> AS CHAR(2))")
	case kind == "<N>" && isLeaf:
		return g.one("p.id", "p.id", "w", "2", "5000")
	case kind == "<N>":
		return g.one("length(<T>)", "(<N> + <N>)", "coalesce(<N>, <N>)", "(SELECT count(DISTINCT <T>) FROM visits)", "CASE WHEN <B> THEN <N> ELSE <N> END")
	case kind == "<B>" && isLeaf:
		return g.one("p.id < 3", "p.id = 2", "b IS NULL", "a = b")
	case kind == "<B>":
		return g.one("(<T> = <T>)", "(<T> <> <T>)", "(<T> < <T>)", "(<N> > <N>)", "(<N> = <N>)", "(<T> LIKE 'A%')", "(<T> IS NULL)", "(<B> AND <B>)",
			"(NOT <B>)", "(<T> IN (SELECT <T> FROM visits))", "(<T> IN ('M', 'Oslo'))", "EXISTS (SELECT 1 FROM visits WHERE <B>)")
	case isLeaf:
		return "folk"
	}
	return g.one("(SELECT id, <T> AS a, <T> AS b, <N> AS w, town FROM <S> p)", "(SELECT id, b AS a, a AS b, w, <T> AS town FROM <S> p WHERE <B>)",
		"(SELECT * FROM <S> p UNION ALL SELECT id + 10, <T>, b, w, town FROM folk p WHERE id < 3)")
}

func (g generator) query() string {
	return g.fill(g.one(
		"SELECT id, <T> AS x FROM <S> p WHERE <B> ORDER BY id",
		"SELECT id, <N> AS x FROM <S> p ORDER BY id",
		"SELECT id FROM <S> p ORDER BY <T>, id",
		"SELECT <T> AS a, id FROM <S> p ORDER BY 1 DESC, id LIMIT 3",
		"SELECT count(*) AS n, min(id) AS i FROM <S> p GROUP BY <T>",
		"SELECT max(<T>) AS x, count(<N>) AS n FROM <S> p",
		"SELECT <T> AS x, id FROM <S> p UNION SELECT <T>, id + 100 FROM folk p",
		"SELECT rank() OVER (ORDER BY <T>) AS r FROM <S> p ORDER BY id",
		"WITH t (k, x) AS (SELECT id, <T> FROM <S> p) SELECT k, id FROM t JOIN folk p ON x = <T> ORDER BY k, id",
	), 2)
}

// shape returns a result without what its tokens stand for, or that there was none.
func shape(f *fixture, statement string) string {
	out, err := f.call("db_query", sqlArg(statement))
	if err != nil {
		return err.Error()
	}
	var result Result
	must.Do(json.Unmarshal([]byte(anyToken.ReplaceAllString(out, "T")), &result))
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = string(row)
	}
	// Where PostgreSQL need not sort, it returns rows in the order of their hashes.
	if f.is("postgres") && (strings.Contains(statement, "GROUP BY") || strings.Contains(statement, "UNION SELECT")) {
		slices.Sort(rows)
	}
	return "rows " + strings.Join(rows, "")
}

// testProperty runs generated queries in both worlds. No planted value may come out, and nothing
// else may differ. $REDACTKIT_TEST_QUERIES asks for more of them.
func testProperty(f *fixture) {
	f.exec(`CREATE TABLE folk (id INTEGER, a VARCHAR(20), b VARCHAR(20), w INTEGER, town VARCHAR(20));
		CREATE TABLE visits (id INTEGER, a VARCHAR(20), town VARCHAR(20))`)
	defer f.exec("DROP TABLE folk; DROP TABLE visits")
	count, _ := strconv.Atoi(os.Getenv("REDACTKIT_TEST_QUERIES"))
	g := generator{rand.New(rand.NewPCG(19, 1)), f}
	queries := make([]string, max(count, 400))
	for i := range queries {
		queries[i] = g.query()
	}
	var shapes [2][]string
	for world := range shapes {
		plant(f, world)
		planted := regexp.MustCompile(`(?i)` + strings.Join(worldNames[world], "|") + `|` +
			strings.ReplaceAll(strings.Trim(fmt.Sprint(worldWages[world]), "[]"), " ", "|"))
		session := f.under(f.TB, propertyRules)
		for _, statement := range queries {
			must.Do(session.session.Forget(f.Context())) // so that no value is hidden just for being known
			got := shape(session, statement)
			if planted.MatchString(got) {
				f.Errorf("%s leaked: %s", statement, got)
			}
			shapes[world] = append(shapes[world], got)
		}
	}
	answered := 0
	for i, statement := range queries {
		if shapes[0][i] != shapes[1][i] {
			f.Errorf("%s tells the worlds apart:\n%s\n%s", statement, shapes[0][i], shapes[1][i])
		}
		if strings.HasPrefix(shapes[0][i], "rows") {
			answered++
		}
	}
	f.Logf("%d of %d queries were answered", answered, len(queries))
	if answered < len(queries)/8 {
		f.Errorf("only %d of %d queries were answered, which proves little", answered, len(queries))
	}
}
