package cli

import (
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/registry"
)

func fileTools(home.Home) []registry.Tool { return nil }

func checkFiles(home.Home) []home.Finding { return nil }
