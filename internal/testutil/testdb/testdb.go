//go:build unix

// Package testdb starts database servers for tests, from Debian's packages.
// Each listens on loopback only, and ends with its test.
package testdb

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // a driver
	_ "github.com/jackc/pgx/v5/stdlib" // a driver

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// Password is the superuser's. No error may show it.
const Password = "hunter2-Xq7"

// A Server is a running database, with an empty database and a superuser.
type Server struct {
	// URL is the superuser's connection string, and DB is open on it.
	URL string
	DB  *sql.DB
	// Dir is a folder that the server can read and write.
	Dir string

	t       testing.TB
	owner   *syscall.Credential
	argv    []string
	quit    syscall.Signal
	process *exec.Cmd
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func newServer(t testing.TB) (*Server, string) {
	s := &Server{t: t}
	var err error
	s.Dir, err = os.MkdirTemp("", "testdb") // t.TempDir is closed to other users
	s.check(err)
	t.Cleanup(func() {
		s.Stop()
		_ = os.RemoveAll(s.Dir)
	})
	if os.Getuid() == 0 { // neither server runs as root
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.check(os.Chown(s.Dir, uid, gid))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.check(listener.Close())
	return s, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (s *Server) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	cmd.Env = append(os.Environ(), "TZ=Asia/Taipei", "TMPDIR="+s.Dir)
	return cmd
}

func (s *Server) launch(driver, dsn string, initialize ...string) {
	s.t.Helper()
	if out, err := s.command(initialize...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", initialize[0], err, out)
	}
	var err error
	s.DB, err = sql.Open(driver, dsn)
	s.check(err)
	s.t.Cleanup(func() { _ = s.DB.Close() })
	s.Start()
}

// Start starts a server that was stopped, and waits for it.
func (s *Server) Start() {
	s.t.Helper()
	s.process = s.command(s.argv...)
	s.check(s.process.Start())
	for deadline := time.Now().Add(time.Minute); s.DB.Ping() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s did not start: %v", s.argv[0], s.DB.Ping())
		}
	}
}

// Stop ends the server at once, as a crash would.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(s.quit)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Exec runs statements as the superuser.
func (s *Server) Exec(statements string) {
	s.t.Helper()
	_, err := s.DB.Exec(statements)
	s.check(err)
}

// Postgres starts the newest PostgreSQL that is installed. The settings are name=value.
func Postgres(t testing.TB, settings ...string) *Server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if found == nil {
		testenv.Missing(t, "PostgreSQL", "apt-get install postgresql")
	}
	bin := filepath.Dir(found[len(found)-1])
	s, port := newServer(t)
	s.check(os.WriteFile(filepath.Join(s.Dir, "password"), []byte(Password), 0o644))
	s.URL = fmt.Sprintf("postgres://root:%s@127.0.0.1:%s/postgres?sslmode=disable", Password, port)
	s.quit = syscall.SIGQUIT
	s.argv = []string{bin + "/postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""}
	for _, setting := range settings {
		s.argv = append(s.argv, "-c", setting)
	}
	s.launch("pgx", s.URL, bin+"/initdb", "-D", "data", "-U", "root", "--pwfile=password",
		"-A", "password", "-E", "UTF8", "--no-locale", "--no-sync")
	return s
}

// MariaDB starts MariaDB with more options, or MySQL if $REDACTKIT_TEST_MYSQLD is the path of its server.
func MariaDB(t testing.TB, options ...string) *Server {
	t.Helper()
	if server := os.Getenv("REDACTKIT_TEST_MYSQLD"); server != "" {
		return mySQL(t, server, append([]string{"--mysqlx=OFF", "--skip-log-bin"}, options...), server, "--initialize-insecure")
	}
	const install = "apt-get install mariadb-server"
	server := testenv.Path(t, "/usr/sbin/mariadbd", install)
	initialize := testenv.Path(t, "/usr/bin/mariadb-install-db", install)
	small := "--innodb-log-file-size=4M"
	return mySQL(t, server, append([]string{small}, options...), initialize, "--skip-test-db", small)
}

func mySQL(t testing.TB, server string, options []string, initialize ...string) *Server {
	t.Helper()
	s, port := newServer(t)
	setUp := "CREATE DATABASE IF NOT EXISTS shop;\nCREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '" + Password + "';\n" +
		"GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n"
	s.check(os.WriteFile(filepath.Join(s.Dir, "init.sql"), []byte(setUp), 0o644))
	s.URL = fmt.Sprintf("mysql://admin:%s@127.0.0.1:%s/shop", Password, port)
	common := []string{"--no-defaults", "--datadir=" + s.Dir + "/data", "--innodb-flush-method=nosync", "--character-set-server=utf8mb4"}
	s.quit = syscall.SIGKILL
	s.argv = slices.Concat([]string{server}, common, options, []string{
		"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + s.Dir + "/socket", "--skip-name-resolve", "--init-file=" + s.Dir + "/init.sql",
	})
	dsn := fmt.Sprintf("admin:%s@tcp(127.0.0.1:%s)/shop?multiStatements=true", Password, port)
	s.launch("mysql", dsn, slices.Concat(initialize[:1], common, initialize[1:])...)
	return s
}
