package cli

import (
	"github.com/spf13/cobra"
)

func hookCommands(*common) []*cobra.Command { return nil }
