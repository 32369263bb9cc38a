package cli

import (
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/registry"
)

func fileTools(h home.Home) []registry.Tool { return filesrc.Tools(h.Fence) }

func checkFiles(h home.Home) []home.Finding { return h.CheckFiles() }
