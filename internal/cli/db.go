package cli

import (
	"context"
	"io"

	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/registry"
)

func databaseTools(home.Home, io.Writer) []registry.Tool { return nil }

func checkDatabases(context.Context, home.Home) []home.Finding { return nil }
