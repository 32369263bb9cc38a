package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/fileutil"
	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/cmd/internal/hooks"
)

// A client that tires of waiting lets the call through, so a hook gives up first.
const hookDeadline = 30 * time.Second

func hookCommands(c *common) []*cobra.Command {
	data := guardCommand(c, "data-file-guard", func(h home.Home, e *hooks.Event) (err error) {
		mode := setting("", "REDACTKIT_DATA_FILE_GUARD")
		if mode == "" {
			mode, err = h.Snapshot().DataFileGuard()
		}
		return cmp.Or(err, hooks.GuardData(e, mode))
	})
	data.Short = "Keep built-in tools from reading tables past redaction"
	data.Long = `Read a PreToolUse event from standard input, and exit with 2 if it would read a CSV
file or a workbook, or write a token into a file. $REDACTKIT_DATA_FILE_GUARD (on,
read_only or off) overrides data_file_guard in the config.`
	agent := guardCommand(c, "agent-file-guard", func(h home.Home, e *hooks.Event) error {
		config, err := filepath.Abs(h.ConfigPath())
		if err != nil {
			return err
		}
		return hooks.AgentGuard{Home: h.Dir, Config: config, Agent: c.agentID()}.Check(e)
	})
	agent.Short = "Keep an agent from changing its own rights or others' files"
	agent.Long = `Read a PreToolUse event from standard input, and exit with 2 if it would change the
org chart, a grant, a wrapped server or these hooks, or reach a key or the folder
of an agent other than --agent.`
	return []*cobra.Command{group("hook", "Guard a client's built-in file and shell tools", data, agent, installCommand(c))}
}

// guardCommand exits with 2 for any error, since a client takes 1 for a yes.
func guardCommand(c *common, name string, guard func(home.Home, *hooks.Event) error) *cobra.Command {
	check := func(cmd *cobra.Command) error {
		h, err := c.home()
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
		defer time.AfterFunc(hookDeadline, func() { block(fmt.Errorf("the call could not be inspected within %v", hookDeadline)) }).Stop()
		if err := check(cmd); err != nil {
			block(err)
		}
	}}
}

func installCommand(c *common) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "install [SETTINGS-FILE]", Short: "Add both guards to Claude Code's settings", Args: cobra.MaximumNArgs(1),
		Long: `Add both guards to Claude Code's settings, by default .claude/settings.json here.
Other settings and hooks stay, and installing again changes nothing. --home,
--config and --agent go to the guards.`,
		Example: "  redactkit hook install --agent mei",
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the new settings and leave the file alone")
	cmd.RunE = work(func(cmd *cobra.Command, args []string) error {
		path := append(args, filepath.Join(".claude", "settings.json"))[0]
		program, err := os.Executable()
		all, failure := c.proxyFlags()
		if err = errors.Join(err, failure); err != nil {
			return err
		}
		var flags []string
		for pair := range slices.Chunk(all, 2) {
			if slices.Contains([]string{"--home", "--config", "--agent"}, pair[0]) {
				flags = append(flags, pair...)
			}
		}
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		text, err := hooks.Install(old, program, flags)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case printOnly:
			_, err = cmd.OutOrStdout().Write(text)
		case bytes.Equal(text, old):
			cmd.PrintErrln("nothing to change")
		default:
			if err = fileutil.Write(path, text); err == nil {
				cmd.PrintErrf("installed data-file-guard and agent-file-guard in %s; restart the client\n", path)
			}
		}
		return err
	})
	return cmd
}
