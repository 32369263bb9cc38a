package dbconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/redactkit/redactkit/internal/access"
)

// A database's own message can quote a cell, a bound value or the connection
// string, so none is passed on unless it is known not to. These stand in its place.

// encodingHint is for a url that cannot be parsed.
const encodingHint = "percent-encode any of # / ? @ % or a space in the user name or the password, so that # becomes %23"

var errSystemTable = access.Refusal(errors.New(
	"system tables are not readable, since some hold samples of other tables; use db_tables and describe_table"))

var errDenied = access.Refusal(errors.New(
	"the query failed: permission denied; describe_table shows what the role may read (SQLSTATE 42501)"))

var errConnectionLost = errors.New("the connection to the database was lost")

var states = map[string]string{
	"08": "the connection failed", "0A": "the database does not support that", "21": "a subquery returned more than one row",
	"22": "a value does not fit its type or its function", "22003": "a number is out of range", "22012": "division by zero",
	"25": "the source is read-only", "28": "the database refused the account or its password", "3D": "there is no such database",
	"42": "the statement is not valid here", "42883": "an operator or function does not apply to that type",
	"53": "the database is short of resources", "54": "the statement is too large", "55": "a table is not ready or is locked",
	"57": "the database is shutting down or starting",
}

func stateText(state string) string { return cmp.Or(states[state], states[state[:min(len(state), 2)]]) }

func stateError(state string) error {
	if state == "57014" {
		return errTimeout
	}
	if state == "42501" {
		return errDenied
	}
	return fmt.Errorf("the query failed: %s (SQLSTATE %s)", cmp.Or(stateText(state), "the database refused it"), state)
}

func connectError(reason string, err error) error {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case reason != "":
	case unknownHost:
		reason = "its host is not known"
	case untrusted:
		reason = "its certificate is not trusted"
	case errors.Is(err, context.DeadlineExceeded):
		reason = "it did not answer within timeout_ms"
	case unreachable:
		reason = "nothing answers at its address"
	default:
		reason = "check its url, and its TLS settings"
	}
	return errors.New("cannot connect to the database: " + reason)
}
