package dbconn

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
)

type mySQL struct {
	source Source
	db     *sql.DB
	conn   *sql.Conn
	schema string
	maria  bool
	views  map[*Table]sqltext.Tokens
}

var tlsModes = map[string]string{
	"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_ca": "true", "verify_identity": "true",
}

// mysqlConfig reads a mysql:// URL, or the driver's own form.
func mysqlConfig(dsn string) (*mysql.Config, error) {
	if !strings.HasPrefix(dsn, "mysql://") && !strings.HasPrefix(dsn, "mariadb://") {
		return mysql.ParseDSN(dsn)
	}
	u, err := url.Parse(dsn)
	if err != nil {
		return nil, err
	}
	query, address := u.Query(), "tcp("+u.Host+")"
	if socket := query.Get("socket"); socket != "" {
		address = "unix(" + socket + ")"
	}
	if mode := query.Get("ssl-mode"); mode != "" {
		query.Set("tls", cmp.Or(tlsModes[strings.ToLower(mode)], "true"))
	}
	query.Del("socket")
	query.Del("ssl-mode")
	cfg, err := mysql.ParseDSN(address + "/?" + query.Encode())
	if err == nil {
		cfg.User, cfg.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
		cfg.Passwd, _ = u.User.Password()
	}
	return cfg, err
}

func openMySQL(ctx context.Context, s Source) (engine, error) {
	cfg, err := mysqlConfig(s.URL)
	if err != nil || cfg.DBName == "" {
		return nil, errors.New("the source's url must be mysql://USER:PASSWORD@HOST/DATABASE")
	}
	cfg.MultiStatements, cfg.AllowAllFiles, cfg.InterpolateParams, cfg.ParseTime, cfg.ColumnsWithAlias = false, false, false, false, false
	cfg.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, connectError("", err)
	}
	m := &mySQL{source: s, db: sql.OpenDB(connector), schema: cfg.DBName, views: map[*Table]sqltext.Tokens{}}
	if m.conn, err = m.db.Conn(ctx); err != nil {
		_ = m.db.Close() // it has no connection
		if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
			return nil, connectError(map[uint16]string{1044: states["28"], 1045: states["28"], 1698: states["28"], 1049: states["3D"]}[refusal.Number], err)
		}
		return nil, connectError("", err)
	}
	err = m.conn.QueryRowContext(ctx, `SELECT version() LIKE '%MariaDB%'`).Scan(&m.maria)
	timeout := fmt.Sprintf("max_execution_time = %d", s.timeout().Milliseconds())
	if m.maria {
		timeout = fmt.Sprintf("max_statement_time = %g", s.timeout().Seconds())
	}
	// The session is read-only as well, since a statement that commits by itself gets out of a transaction.
	for _, statement := range []string{
		"SET NAMES utf8mb4, SESSION sql_mode = 'ONLY_FULL_GROUP_BY', time_zone = '+00:00', " + timeout,
		"SET SESSION TRANSACTION READ ONLY", "START TRANSACTION READ ONLY",
	} {
		if err == nil {
			_, err = m.conn.ExecContext(ctx, statement)
		}
	}
	if err != nil {
		m.close()
		return nil, mysqlError(err)
	}
	return m, nil
}

// close ends the connection, which rolls the transaction back.
func (m *mySQL) close() { _, _ = m.conn.Close(), m.db.Close() }

// quotesOnlyNames lists the errors that are about the statement and never the data.
var quotesOnlyNames = []uint16{1052, 1054, 1055, 1056, 1060, 1064, 1066, 1109, 1111, 1140, 1146, 1222, 1235, 1241, 1248, 1305, 1582, 1630}

func mysqlError(err error) error {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return errConnectionLost
	case refusal.Number == 1969 || refusal.Number == 3024:
		return errTimeout
	case refusal.Number == 1142 || refusal.Number == 1143:
		return stateError("42501")
	case slices.Contains(quotesOnlyNames, refusal.Number):
		return errors.New("the database says: " + refusal.Message)
	}
	return fmt.Errorf("%w, error %d", stateError(string(refusal.SQLState[:])), refusal.Number)
}

var mysqlKinds = map[string]kind{
	"tinyint": kindInteger, "smallint": kindInteger, "mediumint": kindInteger, "int": kindInteger, "bigint": kindInteger, "year": kindInteger,
	"float": kindFloat, "double": kindFloat, "decimal": kindDecimal, "json": kindJSON, "datetime": kindLocalTime, "timestamp": kindInstant,
	"binary": kindBinary, "varbinary": kindBinary, "tinyblob": kindBinary, "blob": kindBinary, "mediumblob": kindBinary, "longblob": kindBinary,
}

func (m *mySQL) run(ctx context.Context, statement string, args []any, limit int, own bool) (*rawRows, error) {
	if !own {
		if _, err := m.conn.ExecContext(ctx, fmt.Sprintf("SET SESSION sql_select_limit = %d", limit+1)); err != nil {
			return nil, mysqlError(err)
		}
	}
	// Cancelling drops the connection, where closing the rows would read them all.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := m.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, mysqlError(err)
	}
	types, err := rows.ColumnTypes()
	raw := &rawRows{}
	typeNames, scans := make([]string, len(types)), make([]any, len(types))
	for i, t := range types {
		typeNames[i] = strings.TrimPrefix(strings.ToLower(t.DatabaseTypeName()), "unsigned ")
		raw.names, raw.kinds = append(raw.names, t.Name()), append(raw.kinds, mysqlKinds[typeNames[i]])
	}
	for err == nil && !raw.more && rows.Next() {
		row := make([]any, len(types))
		for i := range row {
			scans[i] = &row[i]
		}
		err = rows.Scan(scans...)
		for i, cell := range row {
			if data, ok := cell.([]byte); ok && raw.kinds[i] != kindBinary {
				row[i] = mysqlText(typeNames[i], data)
			}
		}
		raw.add(row, limit)
	}
	return raw, mysqlError(cmp.Or(err, rows.Err()))
}

func mysqlText(typeName string, data []byte) any {
	switch typeName {
	case "bit":
		var n uint64
		for _, b := range data {
			n = n<<8 | uint64(b)
		}
		return n
	case "geometry", "vector":
		return "<unsupported type: " + typeName + ">"
	}
	return string(data)
}

// each scans every row of a catalogue query, and calls visit.
func (m *mySQL) each(ctx context.Context, query string, args, scans []any, visit func()) error {
	rows, err := m.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return mysqlError(err)
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(scans...); err == nil {
			visit()
		}
	}
	return mysqlError(cmp.Or(err, rows.Err(), rows.Close()))
}
