package cli

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/audit"
)

// An auditFilter selects lines of the audit log. An empty field selects all.
type auditFilter struct {
	events                []string
	owner, session, agent string
}

func (f auditFilter) matches(line audit.Line) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	if f.events != nil && !slices.Contains(f.events, line.Event) {
		return false
	}
	return fits(f.owner, line.Owner) && fits(f.session, line.Session) && fits(f.agent, line.Agent)
}

func auditCommand(c *common) *cobra.Command {
	var events []string
	var tail int
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Print the audit log",
		Long: `Print the audit log as JSON Lines, oldest first, rotated files included. It has
no value in it, only what was masked, shown or refused. --owner, --session
and --agent select lines when they are given as flags.`,
		Example: `  redactkit audit --tail 20
  redactkit audit --event egress_deny --event restore_denied`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringSliceVar(&events, "event", nil,
		"only lines of this `EVENT`, such as redact, restore_ok or egress_deny; repeatable")
	cmd.Flags().IntVar(&tail, "tail", 0, "only the last `N` lines")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, _ []string) error {
		snapshot, err := c.snapshot()
		if err != nil {
			return err
		}
		cfg, _ := snapshot.Redaction() // the log is worth most while the config is broken
		if cfg.Audit == "stderr" {
			return errors.New(`redaction.audit is "stderr", so there is no file to read`)
		}
		filter := auditFilter{events: events, owner: c.Owner, session: c.Session, agent: c.Agent}
		return printAudit(cmd, snapshot.Home().AuditPath(cfg.Audit), filter, tail)
	})
	return cmd
}

// printAudit prints the lines that match, or only the last of them if tail is positive.
func printAudit(cmd *cobra.Command, path string, filter auditFilter, tail int) error {
	out := bufio.NewWriter(cmd.OutOrStdout()) // whose Flush reports a failed write
	var last []string
	logged := map[string]bool{}
	err := audit.Read(cmd.Context(), path, time.Time{}, func(record audit.Record) {
		if !record.Damaged {
			logged[record.Line.Event] = true
		}
		switch {
		case record.Damaged:
			clikit.Warn(cmd, fmt.Sprintf("%s:%d is damaged, and was skipped", record.File, record.Number))
		case !filter.matches(record.Line):
		case tail <= 0:
			_, _ = fmt.Fprintf(out, "%s\n", record.Text)
		default:
			last = append(last, string(record.Text))
			if len(last) > tail {
				last = last[1:]
			}
		}
	})
	if err != nil {
		return err
	}
	for _, line := range last {
		_, _ = fmt.Fprintln(out, line)
	}
	noteAbsentEvents(cmd, filter.events, logged)
	return out.Flush()
}

// noteAbsentEvents keeps a mistyped --event from reading as proof that nothing happened.
func noteAbsentEvents(cmd *cobra.Command, wanted []string, logged map[string]bool) {
	if len(logged) == 0 {
		return
	}
	present := strings.Join(slices.Sorted(maps.Keys(logged)), ", ")
	for _, event := range wanted {
		if !logged[event] {
			clikit.Warn(cmd, fmt.Sprintf("no line has the event %q; the log has %s", event, present))
		}
	}
}
