package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/mcpwire"
)

// admit checks the agent's identity, and puts the delegation gate into the guard.
func (c *common) admit(cmd *cobra.Command, store *org.Store, guard *mcpwire.Guard) error {
	gate, warnings, err := store.Admit(cmd.Context(), c.agentID(), setting("", "REDACTKIT_AGENT_TOKEN"))
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		cmd.PrintErrln("redactkit:", warning)
	}
	guard.Interceptors = append(guard.Interceptors, gate)
	return nil
}

// group makes a command that only holds others. Unlike cobra's own, it takes an unknown one for a mistake.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func orgCommands(c *common) []*cobra.Command {
	onStore := func(body func(*cobra.Command, *org.Store, []string) error) func(*cobra.Command, []string) error {
		return work(func(cmd *cobra.Command, args []string) error {
			h, err := c.home()
			if err != nil {
				return err
			}
			return body(cmd, h.Org(), args)
		})
	}
	var yes, dryRun bool
	sync := &cobra.Command{
		Use: "sync", Short: "Copy what the agents' own files say into org.toml", Args: cobra.NoArgs,
		Long: `List each difference between agents/<id>/agent.toml and org.toml, ask, and copy
them into org.toml. With --agent, only that agent's.`,
		RunE: onStore(func(cmd *cobra.Command, store *org.Store, _ []string) error {
			return syncOrg(cmd, store, strings.TrimSpace(c.agent), yes, dryRun)
		}),
	}
	sync.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	sync.Flags().BoolVar(&dryRun, "dry-run", false, "list the differences and change nothing")
	return []*cobra.Command{group("org", "Keep the org chart, which decides who may give work to whom", sync,
		&cobra.Command{Use: "show", Short: "Draw the org chart", Args: cobra.NoArgs, RunE: onStore(showOrg)},
		&cobra.Command{
			Use: "check SENDER TARGET", Short: "Say whether one agent may give work to another", Args: cobra.ExactArgs(2),
			Long: "Print the reason code. The exit is 1 for a denial, which is not logged. SENDER may\nbe a system sender, such as cron.",
			RunE: onStore(checkPair),
		},
		&cobra.Command{
			Use: "deploy [TEAM-FILE]", Short: "Create the agents of a team.toml, in one department", Args: cobra.MaximumNArgs(1),
			RunE: onStore(deployTeam),
		},
		&cobra.Command{
			Use: "token ID", Short: "Print an agent's identity token, for its launcher", Args: cobra.ExactArgs(1),
			Long:    "Print the token by which mcp-server and mcp-proxy know an agent. The first use\nmakes identity.key.",
			Example: "  REDACTKIT_AGENT_TOKEN=$(redactkit org token mei) redactkit mcp-server --agent mei",
			RunE:    onStore(printToken),
		},
	)}
}

func syncOrg(cmd *cobra.Command, store *org.Store, only string, yes, dryRun bool) error {
	drifts, err := store.Drifts(only)
	if err != nil {
		return err
	}
	var list strings.Builder
	for _, drift := range drifts {
		if drift.Unlisted {
			fmt.Fprintf(&list, "%s: new\n", drift.Own.ID)
		}
		for _, field := range drift.Fields {
			if field.From != field.To {
				fmt.Fprintf(&list, "%s: %s %q -> %q\n", drift.Own.ID, field.Key, field.From, field.To)
			}
		}
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), list.String()); err != nil || dryRun {
		return err
	}
	if drifts != nil && !yes {
		cmd.PrintErr("Write these to org.toml? [y/N] ")
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is no
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			return errors.New("nothing was changed; --yes skips the question")
		}
	}
	if err := store.Sync(cmd.Context(), drifts); err != nil {
		return err
	}
	cmd.PrintErrf("org.toml is up to date; agents changed: %d\n", len(drifts))
	findings, _ := store.Findings()
	for _, finding := range findings {
		if finding.Fails {
			cmd.PrintErrln("redactkit:", finding.Message)
		}
	}
	return nil
}

func currentOrg(cmd *cobra.Command, store *org.Store) (*delegation.Org, error) {
	_, warnings, _ := store.Settings() // Org reports its error
	for _, warning := range warnings {
		cmd.PrintErrln("redactkit:", warning)
	}
	return store.Org(cmd.Context())
}

func showOrg(cmd *cobra.Command, store *org.Store, _ []string) error {
	chart, err := currentOrg(cmd, store)
	if err != nil {
		return err
	}
	tree := org.Tree(chart.Visible(delegation.Dashboard))
	if tree == "" {
		cmd.PrintErrln("there are no agents; add agents/<id>/agent.toml to the home, or run redactkit org deploy")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), tree)
	return err
}

func checkPair(cmd *cobra.Command, store *org.Store, args []string) error {
	org, err := currentOrg(cmd, store)
	if err != nil {
		return err
	}
	var sender delegation.Sender = delegation.AgentID(args[0])
	agents := args
	for system := delegation.Dashboard; system <= delegation.A2AClient; system++ {
		if system.String() == strings.TrimSpace(args[0]) {
			sender, agents = system, args[1:]
		}
	}
	noteAbsent(cmd, org, agents)
	decision := org.Check(sender, args[1])
	_, err = fmt.Fprintln(cmd.OutOrStdout(), decision.Reason)
	return cmp.Or(decision.Err(), err)
}

func noteAbsent(cmd *cobra.Command, org *delegation.Org, ids []string) {
	for _, id := range ids {
		if _, ok := org.Find(delegation.Dashboard, id); !ok {
			cmd.PrintErrf("redactkit: %q is not in the org chart\n", id)
		}
	}
}

func deployTeam(cmd *cobra.Command, store *org.Store, args []string) error {
	data, err := readInput(cmd, args)
	if err != nil {
		return err
	}
	created, err := store.Deploy(cmd.Context(), append(args, "standard input")[0], data)
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "created:", cmp.Or(strings.Join(created, ", "), "nobody new"))
	}
	return err
}

func printToken(cmd *cobra.Command, store *org.Store, args []string) error {
	token, err := store.Token(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	if org, err := store.Org(cmd.Context()); err == nil {
		noteAbsent(cmd, org, args)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
	return err
}
