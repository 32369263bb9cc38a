package dbconn

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// connects checks a URL's warnings, or its error, for a text.
func connects(t *testing.T, driver, url, want string) {
	t.Helper()
	warnings, err := Source{Driver: driver, URL: url, AllowedTables: []string{"*"}}.Warnings(t.Context())
	got := "connected: " + strings.Join(warnings, "; ") + "."
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) || strings.Contains(got, testdb.Password) {
		t.Errorf("%s\n got %s\nwant %s", url, got, want)
	}
}

// certificate makes a self-signed one that names another host than the server's.
func certificate(t *testing.T) (cert, key string) {
	dir := must.Get(os.MkdirTemp("", "tls")) // t.TempDir is closed to the server's user
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	cert, key = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	openssl := testenv.Path(t, "/usr/bin/openssl", "apt-get install openssl")
	must.Get(exec.Command(openssl, "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
		"-subj", "/CN=db.example", "-out", cert, "-keyout", key).CombinedOutput())
	must.Do(os.Chmod(dir, 0o755))
	must.Do(os.Chmod(key, 0o644))
	return cert, key
}

func TestMySQLConnections(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	stranger, _ := certificate(t)
	server := testdb.MariaDB(t, "--ssl-cert="+cert, "--ssl-key="+key)
	server.Exec(`CREATE TABLE people (id INT, nick TEXT, phone TEXT); INSERT INTO people VALUES (1, 'a', '555 0132');
		CREATE VIEW calls AS SELECT id, phone AS x FROM people;
		CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'a#b' REQUIRE SSL; GRANT SELECT ON shop.* TO reader@'127.0.0.1';
		CREATE USER viewer@'127.0.0.1' IDENTIFIED BY 'v'; GRANT SELECT, SHOW VIEW ON shop.calls TO viewer@'127.0.0.1';
		/*M! GRANT INSERT ON test.* TO PUBLIC */`)
	address := "@" + must.Get(url.Parse(server.URL)).Host + "/shop"
	reader := "mysql://reader:a%23b" + address
	for options, want := range map[string]string{
		"":                                   "connected: these views cannot be read until the account has SHOW VIEW: calls.",
		"?ssl-mode=DISABLED":                 "refused the account",
		"?ssl-mode=VERIFY_CA&ssl-ca=" + cert: "connected",
		"?ssl-mode=REQUIRED&ssl-ca=" + cert:  "connected",
		"?ssl-ca=" + stranger:                "not trusted",
		"?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + cert: "not trusted",
		"?sslaccept=strict":                        "not trusted",
		"?useSSL=true&connection_limit=5":          "connected",
		"?sslmode=require":                         "connected",
		"?ssl-mode=sometimes":                      "ssl-mode must be",
		"?colour=1":                                "an option of the url: Unknown system variable 'colour'",
	} {
		connects(t, "mysql", reader+options, want)
	}
	connects(t, "mysql", "mysql://reader:a#b"+address, "percent-encode")

	// An account that sees only a view still gets the masks of the table behind it.
	viewer := fixture{tools: Tools(callers{}), source: Source{Driver: "mysql", URL: "mysql://viewer:v" + address, AllowedTables: []string{"*"}}}
	viewer.under(t, "").gives("db_query", sqlArg("SELECT id, x FROM calls"), `[{"id":1,"x":"<T>"}]`)
}

func TestPostgresConnections(t *testing.T) {
	t.Parallel()
	server := testdb.Postgres(t)
	server.Exec(`CREATE SCHEMA sales; CREATE EXTENSION hstore; CREATE EXTENSION citext;
		CREATE TABLE sales.odd (h hstore, v tsvector, email citext); INSERT INTO sales.odd VALUES ('a=>b', 'cat', 'Zed@example.com')`)
	connects(t, "postgres", server.URL+"&keepalives=1&gssencmode=disable&pgbouncer=true&pool_max_conns=4", "connected")
	connects(t, "postgres", server.URL+"&colour=1", `an option of the url: unrecognized configuration parameter "colour"`)

	base := fixture{tools: Tools(callers{}), source: Source{Driver: "postgres", URL: server.URL + "&schema=sales", AllowedTables: []string{"odd"}}}
	f := base.under(t, "")
	f.gives("db_select", `"table":"odd"`, `[{"h":"\"a\"=>\"b\"","v":"'cat'","email":"<T>"}]`)
	f.gives("db_query", sqlArg("SELECT count(*) AS n FROM odd WHERE email = 'Zed@example.com'"), `[{"n":1}]`)

	// Calls share a connection, and get a new one after a restart.
	var connections int
	must.Do(server.DB.QueryRow("SELECT count(*) FROM pg_stat_activity WHERE query = 'ROLLBACK'").Scan(&connections))
	if connections != 1 {
		t.Errorf("two calls left %d connections", connections)
	}
	server.Stop()
	server.Start()
	f.gives("db_query", sqlArg("SELECT count(*) AS n FROM odd"), `[{"n":1}]`)

	// A role that has only a view cannot have the documents behind it sampled.
	server.Exec(`CREATE TABLE notes (meta jsonb); INSERT INTO notes VALUES ('{"plan": "gold", "last_name": "Zed"}');
		CREATE VIEW gold AS SELECT meta FROM notes WHERE meta->>'plan' = 'gold'; CREATE ROLE viewer; GRANT SELECT ON gold TO viewer`)
	viewer := fixture{tools: Tools(callers{}), source: Source{Driver: "postgres", URL: server.URL, Role: "viewer", AllowedTables: []string{"gold"}}}
	viewer.under(t, "").gives("db_query", sqlArg("SELECT meta FROM gold WHERE meta->>'plan' LIKE 'g%'"), `"last_name":"<T>"`)
	viewer.under(t, "").refuses("db_query", sqlArg("SELECT 1 FROM gold WHERE meta::text LIKE '%Z%'"), "is masked")
}

func TestAVirtualTableWithNoModuleHidesNoOther(t *testing.T) {
	f := open(t, "sqlite")
	f.exec(`CREATE VIRTUAL TABLE letters USING fts4 (last_name); INSERT INTO letters VALUES ('Stone');
		PRAGMA writable_schema = ON;
		INSERT INTO sqlite_master VALUES ('table', 'search', 'search', 0, 'CREATE VIRTUAL TABLE search USING missing (body)')`)
	if out := f.gives("db_tables", "", `{"name":"search","kind":"table","columns":[]}`, `"customers"`); strings.Contains(out, "letters_content") {
		t.Error("a full-text table's own storage is listed:", out)
	}
	f.refuses("db_query", sqlArg("SELECT 1 FROM letters WHERE letters MATCH 'S*'"), "is masked")
}
