package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/cmd/internal/schemadoc"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

func databaseTools(h home.Home, stderr io.Writer) []registry.Tool {
	all, _ := h.Databases() // each call reports what is wrong
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if d := all[name]; d.RespectPrivileges {
			_, _ = fmt.Fprintf(stderr, "redactkit: %s: descriptions say what role %q may touch (advisory; PostgreSQL enforces access)\n",
				name, cmp.Or(d.Role, "current_user"))
		}
	}
	return dbconn.Tools(h)
}

func dbCommand(c *common) *cobra.Command {
	db := &cobra.Command{Use: "db", Short: "Describe a database source, or encrypt its connection string"}
	var readable bool
	docs := &cobra.Command{
		Use:   "docs SOURCE",
		Short: "Print a source's schema in Markdown",
		Long: `Print the tables and views of [db_sources.SOURCE] within its allowed_tables:
columns and which are masked, keys, relations, comments, row security, and with
respect_privileges what its role is granted.`,
		Example: "  redactkit db docs crm > schema.md",
		Args:    cobra.ExactArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, dry, func(ctx context.Context, _ *redact.Manager, s *redact.Session) error {
				h, _ := c.home() // withSession has found it
				source, err := h.Source(ctx, args[0])
				if err != nil {
					return err
				}
				masking, err := s.Masking(&redact.ToolCall{Tool: "db_select", Args: rawjson.Object{{Key: "source", Value: rawjson.Quote(args[0])}}.Bytes()})
				if err != nil {
					return err
				}
				tables, err := source.Tables(ctx, masking)
				if err != nil {
					return err
				}
				if readable {
					tables = dbconn.Readable(tables)
				}
				_, err = io.WriteString(cmd.OutOrStdout(), schemadoc.Markdown(cmp.Or(source.Label, args[0]), tables))
				return err
			})
		}),
	}
	docs.Flags().BoolVar(&readable, "readable", false, "leave out what the role cannot select")
	db.AddCommand(docs, &cobra.Command{
		Use:   "encrypt",
		Short: "Turn a connection string into a url_enc",
		Long: `Read a connection string from standard input, so that it stays out of the
process list, and print the value for url_enc, sealed under the master key.`,
		Example: `  printenv CRM_DSN | redactkit db encrypt`,
		Args:    noSecretArgs,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			h, err := c.home()
			if err != nil {
				return err
			}
			data, err := readInput(cmd, nil)
			url := strings.TrimSpace(string(data))
			if err != nil || url == "" {
				return cmp.Or(err, usagef("give the connection string on standard input"))
			}
			sealed, err := h.EncryptURL(url)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), sealed)
			}
			return err
		}),
	})
	return db
}

// noSecretArgs is cobra.NoArgs without its quoting of the argument.
func noSecretArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("give the connection string on standard input, not as an argument")
	}
	return nil
}
