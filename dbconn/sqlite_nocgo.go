//go:build !cgo || redactkit_nosqlite

package dbconn

import (
	"context"
	"errors"
)

func openSQLite(context.Context, Source) (engine, error) {
	return nil, errors.New("this build has no SQLite, which needs CGO_ENABLED=1 and no redactkit_nosqlite tag")
}
