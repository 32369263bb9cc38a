package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/hooks"
	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
)

// hookDeadline is shorter than a client's own timeout, after which it would let the call through.
const hookDeadline = 30 * time.Second

func hookCommand(c *common) *cobra.Command {
	return group("hook", "Guard a client's built-in file and shell tools",
		dataFileGuardCommand(c), agentFileGuardCommand(c), hookInstallCommand(c))
}

func dataFileGuardCommand(c *common) *cobra.Command {
	cmd := guardCommand(c, "data-file-guard", func(h home.Home, e *hooks.Event) error {
		if mode := clikit.Env("REDACTKIT_DATA_FILE_GUARD"); mode != "" {
			return hooks.GuardData(e, mode)
		}
		mode, err := h.Snapshot().DataFileGuard()
		if err != nil {
			return err
		}
		return hooks.GuardData(e, mode)
	})
	cmd.Short = "Keep built-in tools from reading tables past redaction"
	cmd.Long = `Read a PreToolUse event from standard input, and exit with 2 if it would read a CSV
file or a workbook, or write a token into a file. $REDACTKIT_DATA_FILE_GUARD (on,
read_only or off) overrides data_file_guard in the config.`
	return cmd
}

func agentFileGuardCommand(c *common) *cobra.Command {
	cmd := guardCommand(c, "agent-file-guard", func(h home.Home, e *hooks.Event) error {
		config, err := filepath.Abs(h.ConfigPath())
		if err != nil {
			return err
		}
		return hooks.AgentGuard{Home: h.Dir, Config: config, Agent: c.AgentID()}.Check(e)
	})
	cmd.Short = "Keep an agent from changing its own rights or others' files"
	cmd.Long = `Read a PreToolUse event from standard input, and exit with 2 if it would change the
org chart, a grant, a wrapped server or these hooks, or reach a key or the folder
of an agent other than --agent.`
	return cmd
}

// guardCommand makes a hook that exits with 2 for any error, since a client lets the call through on 1.
func guardCommand(c *common, name string, guard func(home.Home, *hooks.Event) error) *cobra.Command {
	check := func(cmd *cobra.Command) error {
		h, err := c.Home()
		if err != nil {
			return err
		}
		input, _, _ := openInput(cmd, nil) // standard input is open already
		event, err := hooks.ReadEvent(input, os.Getenv)
		if err != nil {
			return err
		}
		return guard(h, event)
	}
	return &cobra.Command{Use: name, Args: cobra.NoArgs, Run: func(cmd *cobra.Command, _ []string) {
		block := func(err error) {
			cmd.PrintErrf("redactkit: blocked by %s: %v\n", name, err)
			os.Exit(2)
		}
		deadline := time.AfterFunc(hookDeadline, func() {
			block(fmt.Errorf("the call could not be inspected within %v", hookDeadline))
		})
		defer deadline.Stop()
		if err := check(cmd); err != nil {
			block(err)
		}
	}}
}

func hookInstallCommand(c *common) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "install [SETTINGS-FILE]",
		Short: "Add both guards to Claude Code's settings",
		Args:  cobra.MaximumNArgs(1),
		Long: `Add both guards to Claude Code's settings, by default .claude/settings.json here.
Other settings and hooks stay, and installing again changes nothing. --home,
--config and --agent go to the guards.`,
		Example: "  redactkit hook install --agent mei",
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the new settings and leave the file alone")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		path := filepath.FromSlash(agents.HooksFor("").Settings[0])
		if len(args) > 0 {
			path = args[0]
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		flags, err := c.hookFlags()
		if err != nil {
			return err
		}
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		text, err := agents.HooksFor(path).Install(old, program, flags)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if printOnly {
			_, err = cmd.OutOrStdout().Write(text)
			return err
		}
		if bytes.Equal(text, old) {
			cmd.PrintErrln("nothing to change")
			return nil
		}
		if err := fileutil.Write(path, text); err != nil {
			return err
		}
		cmd.PrintErrf("installed data-file-guard and agent-file-guard in %s; restart the client\n", path)
		return nil
	})
	return cmd
}

// hookFlags returns those of the proxy's flags that a hook uses.
func (c *common) hookFlags() ([]string, error) {
	all, err := c.proxyFlags()
	var flags []string
	for pair := range slices.Chunk(all, 2) {
		if slices.Contains([]string{"--home", "--config", "--agent"}, pair[0]) {
			flags = append(flags, pair...)
		}
	}
	return flags, err
}
