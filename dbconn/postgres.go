package dbconn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
)

type postgres struct {
	source Source
	conn   *pgx.Conn
	// tree is the first parse tree that the server has sent since it was cleared.
	tree string
	// These last as long as the schema stays the same.
	functions map[int64]function
	operators map[int64]string
}

// maxMessageBytes keeps one huge cell from being read into memory.
const maxMessageBytes = 64 << 20

func openPostgres(ctx context.Context, s Source) (engine, error) {
	cfg, err := postgresConfig(s.URL)
	if err != nil {
		return nil, err
	}
	p := &postgres{source: s}
	// Nothing is prepared by name, so that a pooler may stand in between.
	cfg.DefaultQueryExecMode = pgx.QueryExecModeExec
	cfg.StatementCacheCapacity = 0
	cfg.DescriptionCacheCapacity = 0
	cfg.RuntimeParams["client_encoding"] = "UTF8"
	cfg.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		frontend := pgproto3.NewFrontend(r, w)
		frontend.SetMaxBodyLen(maxMessageBytes)
		return frontend
	}
	cfg.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) {
		if p.tree == "" && n.SeverityUnlocalized == "LOG" && strings.HasPrefix(n.Detail, "{QUERY") {
			p.tree = n.Detail
		}
	}
	p.conn, err = pgx.ConnectConfig(ctx, cfg)
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	switch {
	case isRefusal && refusal.Code == undefinedObject:
		return nil, connectError("it does not know an option of the url: "+refusal.Message, err)
	case isRefusal:
		return nil, connectError(stateText(refusal.Code), err)
	case err != nil:
		return nil, connectError("", err)
	}
	return p, nil
}

// The SQLSTATEs for a setting and for a table that are not there.
const (
	undefinedObject = "42704"
	undefinedTable  = "42P01"
)

// clientOption matches the options that libpq, poolers and ORMs read themselves, and the server would refuse.
var clientOption = regexp.MustCompile(`^(?:keepalives.*|tcp_user_timeout|gssencmode|gsslib|sslcompression|load_balance_hosts|` +
	`fallback_application_name|pgbouncer|pool_.*|connection_limit|socket_timeout|statement_cache_size|schema)$`)

func postgresConfig(url string) (*pgx.ConnConfig, error) {
	cfg, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the source's url is not a PostgreSQL connection string; " + encodingHint)
	}
	options := cfg.RuntimeParams
	if options["gssencmode"] == "require" {
		return nil, errors.New("the url's option gssencmode=require is not supported; use sslmode")
	}
	if schema := options["schema"]; schema != "" {
		options["search_path"] = sqltext.Postgres.Quote(schema)
	}
	maps.DeleteFunc(options, func(name, _ string) bool { return clientOption.MatchString(name) })
	return cfg, nil
}

const postgresSetUp = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = %d;
	SET LOCAL standard_conforming_strings = on; SET LOCAL TimeZone = UTC; SET LOCAL DateStyle = ISO;
	SET LOCAL IntervalStyle = iso_8601; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3; SET LOCAL jit = off;`

// postgresVersion sums the ids of the transactions that last wrote the catalogue's rows for users' objects.
const postgresVersion = `SELECT pg_catalog.concat(
		pg_catalog.count(*), ' ', pg_catalog.sum(xmin::text::int8), pg_catalog.current_schemas(false))
	FROM (SELECT xmin FROM pg_catalog.pg_class WHERE oid >= 16384
		UNION ALL SELECT xmin FROM pg_catalog.pg_attribute WHERE attrelid >= 16384 AND attnum > 0
		UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= 16384
		UNION ALL SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= 16384
		UNION ALL SELECT xmin FROM pg_catalog.pg_namespace
		UNION ALL SELECT xmin FROM pg_catalog.pg_inherits) written`

func (p *postgres) begin(ctx context.Context) (string, error) {
	setUp := fmt.Sprintf(postgresSetUp, p.source.timeout().Milliseconds())
	if p.source.Role != "" {
		setUp += "SET LOCAL ROLE " + sqltext.Postgres.Quote(p.source.Role) + ";"
	}
	results, err := p.conn.PgConn().Exec(ctx, setUp+postgresVersion).ReadAll()
	if err != nil {
		return "", statementError(err)
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func (p *postgres) rollback(ctx context.Context) error {
	return p.conn.PgConn().Exec(ctx, "ROLLBACK").Close()
}

func (p *postgres) isStale(context.Context, *Table) bool { return false }

// close ends the connection, which rolls the transaction back and drops any lock.
func (p *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = p.conn.Close(ctx) // the socket is closed whatever it says
}

// statementError is for a step that reads no rows, so that the message can quote only the statement.
func statementError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Where == "" {
		return errors.New(strings.TrimSpace("the database says: " + refusal.Message + ". " + refusal.Hint))
	}
	return postgresError(err)
}

func postgresError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return stateError(refusal.Code)
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return errRowTooLarge
	}
	if err != nil {
		return errConnectionLost
	}
	return nil
}

// run uses only the extended protocol, which takes one statement and no more.
func (p *postgres) run(ctx context.Context, sql string, args []any, into *rawRows, isOwn bool) error {
	conn := p.conn.PgConn()
	params := make([][]byte, len(args))
	for i, arg := range args {
		if data, isBinary := arg.([]byte); isBinary {
			arg = `\x` + hex.EncodeToString(data)
		}
		params[i] = []byte(arg.(string))
	}
	if !isOwn { // our own statements limit themselves
		if _, err := conn.ExecParams(ctx, "DECLARE result NO SCROLL CURSOR FOR "+sql, params, nil, nil, nil).Close(); err != nil {
			return postgresError(err)
		}
		sql = "FETCH " + strconv.Itoa(into.limit+1) + " FROM result"
		params = nil
	}
	reader := conn.ExecParams(ctx, sql, params, nil, nil, nil)
	for !into.more && reader.NextRow() {
		row := make([]any, len(reader.Values()))
		for i, cell := range reader.Values() {
			if cell != nil {
				row[i] = string(cell)
			}
		}
		into.add(row)
	}
	var types []uint32
	for _, field := range reader.FieldDescriptions() {
		into.names = append(into.names, field.Name)
		types = append(types, field.DataTypeOID)
	}
	if _, err := reader.Close(); err != nil {
		return postgresError(err)
	}
	return p.decode(ctx, into, types)
}

// decode sets the kinds of some rows' columns, and converts the cells whose text is not enough.
func (p *postgres) decode(ctx context.Context, raw *rawRows, types []uint32) error {
	for i, oid := range types {
		k, convert, err := p.decoder(ctx, oid)
		if err != nil {
			return err
		}
		raw.kinds = append(raw.kinds, k)
		for _, row := range raw.rows {
			if text, ok := row[i].(string); ok && convert != nil {
				row[i] = convert(text)
			}
		}
	}
	return nil
}

// textTypes are the types outside the categories below whose text form is for people to read.
var textTypes = []string{"hstore", "ltree", "lquery", "tsvector", "tsquery", "macaddr8", "jsonpath"}

var postgresKinds = map[uint32]kind{
	pgtype.BoolOID: kindBool,
	pgtype.Int2OID: kindInteger, pgtype.Int4OID: kindInteger, pgtype.Int8OID: kindInteger, pgtype.OIDOID: kindInteger,
	pgtype.Float4OID: kindFloat, pgtype.Float8OID: kindFloat, pgtype.NumericOID: kindDecimal, pgtype.ByteaOID: kindBinary,
	pgtype.JSONOID: kindJSON, pgtype.JSONBOID: kindJSON, pgtype.TimestampOID: kindLocalTime, pgtype.TimestamptzOID: kindInstant,
	pgtype.TextOID: kindPlain, pgtype.VarcharOID: kindPlain, pgtype.BPCharOID: kindPlain, pgtype.DateOID: kindPlain,
	pgtype.UUIDOID: kindPlain, pgtype.XMLOID: kindPlain, pgtype.MacaddrOID: kindPlain, pgtype.QCharOID: kindPlain,
}

// decoder says how to read a type's text. With a nil function, the kind is enough.
func (p *postgres) decoder(ctx context.Context, oid uint32) (kind, func(string) any, error) {
	if oid == pgtype.ByteaOID {
		return kindBinary, func(text string) any {
			data, _ := hex.DecodeString(strings.TrimPrefix(text, `\x`)) // bytea_output is hex
			return append([]byte{}, data...)
		}, nil
	}
	if k, ok := postgresKinds[oid]; ok {
		return k, nil, nil
	}
	var name, category string
	var element, base uint32
	err := p.conn.QueryRow(ctx, `SELECT typname::text, typcategory::text, typelem, typbasetype FROM pg_catalog.pg_type
		WHERE oid = $1`, oid).Scan(&name, &category, &element, &base)
	switch {
	case err != nil:
		return 0, nil, postgresError(err)
	case base != 0:
		return p.decoder(ctx, base)
	case category == "A":
		k, convert, err := p.decoder(ctx, element)
		return kindPlain, func(text string) any { return p.array(text, k, convert) }, err
	case strings.Contains("SEINTDVRXG", category), slices.Contains(textTypes, name):
		// Strings, enums, addresses, money, times, bits, ranges and shapes read well as text.
		return kindPlain, nil, nil
	}
	return kindPlain, func(string) any { return "<unsupported type: " + name + ">" }, nil
}

func (p *postgres) array(text string, k kind, convert func(string) any) any {
	var array pgtype.Array[*string]
	if p.conn.TypeMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(text), &array) != nil {
		return "<unsupported type: array>"
	}
	level := make([][]byte, len(array.Elements))
	for i, element := range array.Elements {
		var cell any
		if element != nil {
			cell = *element
			if convert != nil {
				cell = convert(*element)
			}
		}
		level[i] = appendValue(nil, k, cell)
	}
	for d := len(array.Dims) - 1; d >= 0 && len(level) > 0; d-- {
		var lists [][]byte
		for size := int(array.Dims[d].Length); len(level) > 0; level = level[size:] {
			lists = append(lists, fmt.Appendf(nil, "[%s]", bytes.Join(level[:size], []byte(","))))
		}
		level = lists
	}
	return json.RawMessage(cmp.Or(string(bytes.Join(level, nil)), "[]"))
}
