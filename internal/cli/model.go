package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/internal/home"
)

func modelCommands(*common) []*cobra.Command { return nil }

func checkModel(context.Context, home.Home) []home.Finding { return nil }
