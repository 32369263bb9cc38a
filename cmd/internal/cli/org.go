package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/delegation"
)

func orgCommand(c *common) *cobra.Command {
	show := &cobra.Command{
		Use:   "show",
		Short: "Draw the org chart",
		Args:  cobra.NoArgs,
		RunE:  c.withTeam(showOrg),
	}
	check := &cobra.Command{
		Use:   "check SENDER TARGET",
		Short: "Say whether one agent may give work to another",
		Long: `Print the reason code. The exit is 1 for a denial, which is not logged. SENDER may
be a system sender, such as cron.`,
		Args: cobra.ExactArgs(2),
		RunE: c.withTeam(checkPair),
	}
	deploy := &cobra.Command{
		Use:   "deploy [TEAM-FILE]",
		Short: "Create the agents of a team.toml, in one department",
		Args:  cobra.MaximumNArgs(1),
		RunE:  c.withTeam(deployTeam),
	}
	identity := &cobra.Command{
		Use:   "token ID",
		Short: "Print an agent's identity token, for its launcher",
		Long: `Print the token by which mcp-server and mcp-proxy know an agent. The first use
makes identity.key.`,
		Example: "  REDACTKIT_AGENT_TOKEN=$(redactkit org token mei) redactkit mcp-server --agent mei",
		Args:    cobra.ExactArgs(1),
		RunE:    c.withTeam(printToken),
	}
	return group("org", "Keep the org chart, which decides who may give work to whom",
		orgSyncCommand(c), show, check, deploy, identity)
}

// withTeam makes the body of a command that works on the home's team.
func (c *common) withTeam(body func(*cobra.Command, *org.Store, []string) error) clikit.Body {
	return clikit.Work(func(cmd *cobra.Command, args []string) error {
		h, err := c.Home()
		if err != nil {
			return err
		}
		return body(cmd, org.New(h), args)
	})
}

func orgSyncCommand(c *common) *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Copy what the agents' own files say into org.toml",
		Long: `List each difference between agents/<id>/agent.toml and org.toml, ask, and copy
them into org.toml. With --agent, only that agent's.`,
		Args: cobra.NoArgs,
		RunE: c.withTeam(func(cmd *cobra.Command, store *org.Store, _ []string) error {
			return syncOrg(cmd, store, strings.TrimSpace(c.Agent), yes, dryRun)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the differences and change nothing")
	return cmd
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
	if _, err := io.WriteString(cmd.OutOrStdout(), list.String()); err != nil {
		return err
	}
	if dryRun {
		return nil
	}
	if drifts != nil && !yes {
		cmd.PrintErr("Write these to org.toml? [y/N] ")
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is no
		answer = strings.ToLower(strings.TrimSpace(answer))
		if answer != "y" && answer != "yes" {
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
			clikit.Warn(cmd, finding.Message)
		}
	}
	return nil
}

func currentOrg(cmd *cobra.Command, store *org.Store) (*delegation.Org, error) {
	_, warnings, _ := store.Settings() // Org reports its error
	for _, warning := range warnings {
		clikit.Warn(cmd, warning)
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
	chart, err := currentOrg(cmd, store)
	if err != nil {
		return err
	}
	var sender delegation.Sender = delegation.AgentID(args[0])
	agentIDs := args
	for system := delegation.Dashboard; system <= delegation.A2AClient; system++ {
		if system.String() == strings.TrimSpace(args[0]) {
			sender = system
			agentIDs = args[1:]
		}
	}
	noteAbsent(cmd, chart, agentIDs)
	decision := chart.Check(sender, args[1])
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), decision.Reason); err != nil {
		return err
	}
	return decision.Err()
}

// noteAbsent warns of each id that is not in the chart.
func noteAbsent(cmd *cobra.Command, chart *delegation.Org, ids []string) {
	for _, id := range ids {
		if _, ok := chart.Find(delegation.Dashboard, id); !ok {
			cmd.PrintErrf("redactkit: %q is not in the org chart\n", id)
		}
	}
}

func deployTeam(cmd *cobra.Command, store *org.Store, args []string) error {
	data, err := readInput(cmd, args)
	if err != nil {
		return err
	}
	created, err := store.Deploy(cmd.Context(), cmp.Or(fileName(args), "standard input"), data)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "created:", cmp.Or(strings.Join(created, ", "), "nobody new"))
	return err
}

func printToken(cmd *cobra.Command, store *org.Store, args []string) error {
	token, err := store.Token(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	if chart, err := store.Org(cmd.Context()); err == nil {
		noteAbsent(cmd, chart, args)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
	return err
}
