package cli

import (
	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/internal/home"
)

func orgCommands(*common) []*cobra.Command { return nil }

func checkOrg(home.Home) []home.Finding { return nil }
