package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
)

func verifyCommand(c *common) *cobra.Command {
	var flags callFlags
	var files fileFlags
	var asJSON bool
	var file string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Prove that the rules fire on a sample",
		Long: `Mask a sample, restore it again, and report each hit, storing nothing. The
exit is 1 if nothing was hit or a token did not come back, so it suits CI. A
table or a document is read as 'redact' reads it.`,
		Example: `  redactkit verify customers.csv
  redactkit verify sample.json --tool db_select --arg table=customers`,
		Args: cobra.MaximumNArgs(1),
	}
	flags.register(cmd)
	files.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().StringVar(&file, "file", "", "the sample, in place of `FILE`")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		call, err := flags.call(c)
		if err != nil {
			return err
		}
		if file != "" {
			args = []string{file}
		}
		show := func(report *redact.Report, mayNeedTool bool) error {
			if err := printReport(cmd.OutOrStdout(), report, asJSON); err != nil {
				return err
			}
			return judge(report, mayNeedTool)
		}
		if files.isFile(call, args) {
			return files.with(c, cmd, dry, call, args, func(ctx context.Context, p *filecopy.Printing) error {
				report, err := p.Verify(ctx)
				if err != nil {
					return err
				}
				return show(report, table.IsJSON(fileName(args)))
			})
		}
		data, err := readInput(cmd, args)
		if err != nil {
			return err
		}
		return c.withSession(cmd, dry, func(ctx context.Context, s openSession) error {
			report, err := s.DryRun(ctx, call, data)
			if err != nil {
				return err
			}
			return show(report, call == nil && isDocument(data))
		})
	})
	return cmd
}

// judge returns why a report does not prove the rules, or nil.
func judge(report *redact.Report, mayNeedTool bool) error {
	switch {
	case len(report.Hits) == 0 && mayNeedTool:
		return errors.New("no rule hit anything; a field rule fires only for its tool, " +
			"so name it with --tool and --arg")
	case len(report.Hits) == 0:
		return errors.New("no rule hit anything")
	case !report.RestoredOK:
		return errors.New("a token did not restore to its value")
	}
	return nil
}

func printReport(w io.Writer, report *redact.Report, asJSON bool) error {
	if asJSON {
		return printJSON(w, report)
	}
	var out strings.Builder
	out.WriteString("POINTER\tRULE\tCATEGORY\tTOKEN\tVALUE\tTIER\tREASON\n")
	for _, h := range report.Hits {
		fmt.Fprintf(&out, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			cmp.Or(h.Pointer, "-"), h.RuleID, h.Category, h.Token, h.Preview, h.Tier, h.Reason)
	}
	outcome := "restore OK"
	if !report.RestoredOK {
		outcome = "restore FAILED"
	}
	fmt.Fprintf(&out, "\n%d hit(s), %d token(s), %s\n", len(report.Hits), report.TokenCount, outcome)
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(columns, out.String())
	return errors.Join(err, columns.Flush())
}
