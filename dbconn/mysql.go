package dbconn

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

type mySQL struct {
	db     *sql.DB
	conn   *sql.Conn
	schema string
	maria  bool
	// hasRowLimit says that sql_select_limit is set, which would also cut the catalogue's answers.
	hasRowLimit bool
	// listed are the relations as the transaction began.
	listed []*Table
	// routines has the loose names of the stored functions, once they have been read.
	routines []string
}

func openMySQL(ctx context.Context, s Source) (engine, error) {
	cfg, err := mysqlConfig(s.URL)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, connectError("", err)
	}
	m := &mySQL{db: sql.OpenDB(connector), schema: cfg.DBName}
	m.conn, err = m.db.Conn(ctx)
	if err != nil {
		_ = m.db.Close() // it has no connection
		return nil, connectError(mysqlRefusal(err), err)
	}
	if err := m.setUp(ctx, s); err != nil {
		m.close()
		return nil, mysqlError(err)
	}
	return m, nil
}

// mysqlRefusal says why a server would not connect, or returns "".
func mysqlRefusal(err error) string {
	if errors.Is(err, mysql.ErrNoTLS) {
		return "it does not offer TLS, which the url asks for"
	}
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return ""
	}
	switch refusal.Number {
	case 1044, 1045, 1698:
		return states["28"]
	case 1049:
		return states["3D"]
	case 1193:
		return "it does not know an option of the url: " + refusal.Message
	case 3159:
		return "it takes only TLS connections; remove ssl-mode=DISABLED from the url"
	}
	return ""
}

// setUp leaves the session with none of the modes that change how SQL is read, and makes it
// read-only, since a statement that commits by itself gets out of a read-only transaction.
func (m *mySQL) setUp(ctx context.Context, s Source) error {
	var needsFullGroupBy bool
	row := m.conn.QueryRowContext(ctx, `SELECT version() LIKE '%MariaDB%', @@sql_mode LIKE '%ONLY_FULL_GROUP_BY%'`)
	if err := row.Scan(&m.maria, &needsFullGroupBy); err != nil {
		return err
	}
	mode := ""
	if needsFullGroupBy {
		mode = "ONLY_FULL_GROUP_BY"
	}
	timeout := fmt.Sprintf("max_execution_time = %d", s.timeout().Milliseconds())
	if m.maria {
		timeout = fmt.Sprintf("max_statement_time = %g", s.timeout().Seconds())
	}
	// A list that group_concat cut short would end in a part of a value.
	const settings = "SET NAMES utf8mb4, SESSION sql_mode = '%s', time_zone = '+00:00', group_concat_max_len = %d, %s"
	if _, err := m.conn.ExecContext(ctx, fmt.Sprintf(settings, mode, maxMessageBytes, timeout)); err != nil {
		return err
	}
	_, err := m.conn.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY")
	return err
}

func (m *mySQL) begin(ctx context.Context) (string, error) {
	if m.hasRowLimit {
		if _, err := m.conn.ExecContext(ctx, "SET SESSION sql_select_limit = DEFAULT"); err != nil {
			return "", mysqlError(err)
		}
		m.hasRowLimit = false
	}
	if _, err := m.conn.ExecContext(ctx, "START TRANSACTION READ ONLY"); err != nil {
		return "", mysqlError(err)
	}
	return m.list(ctx)
}

func (m *mySQL) rollback(ctx context.Context) error {
	_, err := m.conn.ExecContext(ctx, "ROLLBACK")
	return err
}

// close ends the connection, which rolls the transaction back.
func (m *mySQL) close() {
	_ = m.conn.Close() // the socket is closed whatever these say
	_ = m.db.Close()
}

// quotesOnlyNames lists the errors that are about the statement and never the data.
var quotesOnlyNames = []uint16{
	1052, 1054, 1055, 1056, 1060, 1064, 1066, 1109, 1111, 1140, 1146, 1222, 1235, 1241, 1248, 1305, 1582, 1630,
}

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
	"tinyint": kindInteger, "smallint": kindInteger, "mediumint": kindInteger,
	"int": kindInteger, "bigint": kindInteger, "year": kindInteger,
	"float": kindFloat, "double": kindFloat, "decimal": kindDecimal, "json": kindJSON,
	"datetime": kindLocalTime, "timestamp": kindInstant,
	"binary": kindBinary, "varbinary": kindBinary,
	"tinyblob": kindBinary, "blob": kindBinary, "mediumblob": kindBinary, "longblob": kindBinary,
}

func (m *mySQL) run(ctx context.Context, statement string, args []any, into *rawRows, isOwn bool) error {
	if !isOwn { // our own statements limit themselves
		m.hasRowLimit = true
		if _, err := m.conn.ExecContext(ctx, fmt.Sprintf("SET SESSION sql_select_limit = %d", into.limit+1)); err != nil {
			return mysqlError(err)
		}
	}
	// Cancelling drops the connection, where closing the rows would read them all.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := m.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return mysqlError(err)
	}
	if err := scanMySQL(rows, into); err != nil {
		return mysqlError(err)
	}
	if isOwn && into.stream == nil { // few rows are left, and the call may need the connection again
		return mysqlError(rows.Close())
	}
	if into.more {
		rows.Next() // if that was the last row, the connection is fit for another call
	}
	return nil
}

func scanMySQL(rows *sql.Rows, into *rawRows) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	typeNames := make([]string, len(types))
	for i, t := range types {
		typeNames[i] = strings.TrimPrefix(strings.ToLower(t.DatabaseTypeName()), "unsigned ")
		into.names = append(into.names, t.Name())
		into.kinds = append(into.kinds, mysqlKinds[typeNames[i]])
	}
	scans := make([]any, len(types))
	for !into.more && rows.Next() {
		row := make([]any, len(types))
		for i := range row {
			scans[i] = &row[i]
		}
		if err := rows.Scan(scans...); err != nil {
			return err
		}
		for i, cell := range row {
			if data, ok := cell.([]byte); ok && into.kinds[i] != kindBinary {
				row[i] = mysqlText(typeNames[i], data)
			}
		}
		into.add(row)
	}
	return rows.Err()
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
	defer func() { _ = rows.Close() }() // reading to the end closes rows, and rows.Err reports a failure
	for rows.Next() {
		if err := rows.Scan(scans...); err != nil {
			return mysqlError(err)
		}
		visit()
	}
	return mysqlError(rows.Err())
}
