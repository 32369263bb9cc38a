package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/fileutil"
)

func wrapCommand(c *common) *cobra.Command {
	var opts agents.Options
	cmd := editCommand("wrap", "wrapped", func(cmd *cobra.Command, path string) (agents.Result, error) {
		flags, err := c.proxyFlags()
		if err != nil {
			return agents.Result{}, err
		}
		snapshot, err := c.snapshot()
		if err != nil {
			return agents.Result{}, err
		}
		opts.Flags = flags
		opts.Variables = snapshot.SecretVariables()
		opts.Proxy = findProxy(cmd)
		warnOfSQL(cmd, path)
		result, err := agents.Wrap(path, opts)
		for _, name := range result.Anonymous {
			clikit.Warn(cmd, name+" has no header or key. If it needs a sign-in, mcp-proxy opens a browser when it first starts")
		}
		return result, err
	})
	cmd.Short = "Put mcp-proxy in front of each server in an MCP client's config"
	cmd.Long = `Rewrite an MCP client's config, in place, so that each server starts behind
mcp-proxy, which masks what it sends. Comments and placeholders stay, credentials
stay out of the arguments, and the global flags given here go to each proxy.

FILE is where the client lists its servers, such as .mcp.json, .cursor/mcp.json or
~/.codex/config.toml. These clients' files are known:
` + agents.Names() + `.

A server that cannot be wrapped is named and left as it is, and the exit is 1.`
	cmd.Example = "  redactkit wrap .mcp.json\n  redactkit wrap ~/.codex/config.toml --write-back files"
	cmd.Flags().StringArrayVar(&opts.WriteBack, "write-back", nil,
		"let the tools of `SERVER` receive real values; repeatable")
	return cmd
}

func warnOfSQL(cmd *cobra.Command, path string) {
	servers, _ := agents.SQLServers(path) // wrapping reports what is wrong with the file
	for _, name := range servers {
		clikit.Warn(cmd, name+": "+agents.SQLWarning)
	}
}

func unwrapCommand() *cobra.Command {
	cmd := editCommand("unwrap", "unwrapped", func(_ *cobra.Command, path string) (agents.Result, error) {
		return agents.Unwrap(path)
	})
	cmd.Short = "Undo wrap"
	cmd.Long = "Rewrite an MCP client's config, in place, so that its servers are reached directly again."
	return cmd
}

// editCommand makes a command that rewrites a client's config. Its messages use done, the past tense of name.
func editCommand(name, done string, rewrite func(*cobra.Command, string) (agents.Result, error)) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{Use: name + " FILE", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the new config and leave the file alone")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		if _, err := os.Stat(args[0]); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no %s; name the file in which your MCP client lists its servers", args[0])
		}
		result, err := rewrite(cmd, args[0])
		if err != nil {
			return err
		}
		switch {
		case printOnly:
			if _, err := cmd.OutOrStdout().Write(result.Text); err != nil {
				return err
			}
		case result.Changed == nil:
			cmd.PrintErrln("nothing to change")
		default:
			if err := fileutil.Replace(args[0], result.Text); err != nil {
				return err
			}
			cmd.PrintErrf("%s %s; restart the client\n", done, strings.Join(result.Changed, ", "))
		}
		if result.Problems != nil {
			return fmt.Errorf("these servers were not %s:\n  %s", done, strings.Join(result.Problems, "\n  "))
		}
		return nil
	})
	return cmd
}

// proxyFlags returns the common flags that were set, for a proxy that a client
// will start from another folder and with another environment.
func (c *common) proxyFlags() ([]string, error) {
	var flags []string
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, name, value)
			}
		}
	}
	for _, flag := range []struct{ name, path string }{{"--home", c.NamedDir()}, {"--config", c.Config}} {
		if flag.path == "" {
			continue
		}
		absolute, err := filepath.Abs(flag.path)
		if err != nil {
			return nil, err
		}
		add(flag.name, absolute)
	}
	add("--owner", c.NamedOwner())
	add("--session", c.NamedSession())
	add("--agent", c.AgentID())
	add("--profile", c.Profiles...)
	add("--scope", c.Scopes...)
	return flags, nil
}

// findProxy returns the path of mcp-proxy, preferring the one beside this program.
// Other projects have an mcp-proxy too, and desktop clients do not have the shell's PATH.
func findProxy(cmd *cobra.Command) string {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "mcp-proxy")); err == nil {
			return path
		}
	}
	path, err := exec.LookPath("mcp-proxy")
	if err != nil {
		path = "mcp-proxy"
	}
	cmd.PrintErrf("redactkit: there is no mcp-proxy beside this program; check that %s is redactkit's\n", path)
	return path
}
