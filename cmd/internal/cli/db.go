package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/doctor/dbcheck"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
)

func dbCommand(c *common) *cobra.Command {
	db := &cobra.Command{Use: "db", Short: "Check, query, learn from or describe a database"}
	db.AddCommand(dbCheckCommand(c), dbQueryCommand(c), dbLearnCommand(c), dbDocsCommand(c), dbEncryptCommand(c))
	return db
}

func dbDocsCommand(c *common) *cobra.Command {
	var readable bool
	cmd := &cobra.Command{
		Use:   "docs SOURCE",
		Short: "Print a source's schema in Markdown",
		Long: `Print the tables and views of [db_sources.SOURCE] within its allowed_tables:
columns and which are masked, keys, relations, comments, row security, and with
respect_privileges what its role is granted.`,
		Example: "  redactkit db docs crm > schema.md",
		Args:    cobra.ExactArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, dry, func(ctx context.Context, s openSession) error {
				return printSchema(ctx, cmd.OutOrStdout(), s, args[0], readable)
			})
		}),
	}
	cmd.Flags().BoolVar(&readable, "readable", false, "leave out what the role cannot select")
	return cmd
}

func printSchema(ctx context.Context, w io.Writer, s openSession, name string, onlyReadable bool) error {
	source, masking, err := dbcheck.Open(s.snapshot, s.Session, name)
	if err != nil {
		return err
	}
	tables, err := source.Tables(ctx, masking)
	if err != nil {
		return err
	}
	if onlyReadable {
		tables = dbconn.Readable(tables)
	}
	_, err = io.WriteString(w, schemaMarkdown(cmp.Or(source.Label, name), tables))
	return err
}

func dbEncryptCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "encrypt",
		Short: "Turn a connection string into a url_enc",
		Long: `Read a connection string from standard input, so that it stays out of the
process list, and print the value for url_enc, sealed under the master key.`,
		Example: `  printenv CRM_DSN | redactkit db encrypt`,
		Args:    noSecretArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			h, err := c.Home()
			if err != nil {
				return err
			}
			data, err := readInput(cmd, nil)
			if err != nil {
				return err
			}
			url := strings.TrimSpace(string(data))
			if url == "" {
				return clikit.Usagef("give the connection string on standard input")
			}
			sealed, err := sources.EncryptURL(h.Snapshot(), url)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), sealed)
			return err
		}),
	}
}

// noSecretArgs is cobra.NoArgs without its quoting of the argument.
func noSecretArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return clikit.Usagef("give the connection string on standard input, not as an argument")
	}
	return nil
}
