package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
)

// A rulesRun is one run of a rules command.
type rulesRun struct {
	*cobra.Command
	customrules.Store
	args   []string
	asJSON bool
}

type rulesGroup struct {
	*common
	parent *cobra.Command
	asJSON bool
}

func (g *rulesGroup) add(use, short string, args cobra.PositionalArgs, body func(rulesRun) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: work(func(cmd *cobra.Command, args []string) error {
		h, err := g.editedHome()
		if err != nil {
			return err
		}
		editor := edit.New(h, io.Discard) // the command's own error or warning says it all
		return errors.Join(body(rulesRun{cmd, customrules.Store{Editor: editor}, args, g.asJSON}), editor.Runtime.Close())
	})}
	g.parent.AddCommand(cmd)
	return cmd
}

// print writes a result as JSON, or else its text with the tabs aligned.
func (r rulesRun) print(result any, warning *string, text string) error {
	if warning != nil {
		r.PrintErrln("redactkit:", *warning)
	}
	if r.asJSON {
		return printJSON(r.OutOrStdout(), result)
	}
	columns := tabwriter.NewWriter(r.OutOrStdout(), 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(columns, text)
	return errors.Join(err, columns.Flush())
}

func ruleLines(rules ...customrules.Rule) string {
	text := "ID\tSTATE\tKIND\tCATEGORY\tEXAMPLE\tLABEL"
	for _, r := range rules {
		text += "\n" + strings.Join([]string{r.ID, map[bool]string{true: "on", false: "off"}[r.Enabled], r.Kind, r.Category, r.Example, r.Label}, "\t")
	}
	return text
}

func (r rulesRun) saved(saved customrules.Saved, err error) error {
	if err != nil {
		return err
	}
	return r.print(saved, saved.Warning, ruleLines(saved.Rule))
}

func (r rulesRun) removed(removed customrules.Removed, err error) error {
	if err != nil || !removed.Removed {
		return cmp.Or(err, errors.New("no custom rule has that id"))
	}
	return r.print(removed, removed.Warning, "removed "+r.args[0])
}

func rulesCommand(c *common) *cobra.Command {
	g := &rulesGroup{common: c, parent: &cobra.Command{
		Use: "rules", Short: "Keep custom rules, and import rule packs", Args: cobra.NoArgs,
		Long: "Do from a shell what the dashboard's custom rules page does. Running proxies pick up each change.",
		Example: `  redactkit rules suggest EMP-2024-0133 EMP-2025-0007 --not INV-2024-0133
  redactkit rules add --label 'Employee ID' --pattern 'EMP-\d{4}-\d{4}'
  redactkit rules import pack.toml --dry-run`,
		RunE: func(*cobra.Command, []string) error { return usagef("give a command, such as list, add or import") },
	}}
	g.parent.PersistentFlags().BoolVar(&g.asJSON, "json", false, "print what the admin API would return")
	g.add("list", "List the custom rules", cobra.NoArgs, func(r rulesRun) error {
		rules, err := r.List()
		if err != nil {
			return err
		}
		return r.print(map[string]any{"rules": rules}, nil, ruleLines(rules...))
	})
	g.add("enable ID", "Switch a rule on", cobra.ExactArgs(1), func(r rulesRun) error { return r.saved(r.SetEnabled(r.Context(), r.args[0], true)) })
	g.add("disable ID", "Switch a rule off, and keep it", cobra.ExactArgs(1), func(r rulesRun) error { return r.saved(r.SetEnabled(r.Context(), r.args[0], false)) })
	g.add("remove ID", "Delete a rule", cobra.ExactArgs(1), func(r rulesRun) error { return r.removed(r.Remove(r.Context(), r.args[0])) })
	g.add("remove-pack NAME", "Delete an imported pack", cobra.ExactArgs(1), func(r rulesRun) error { return r.removed(r.RemovePack(r.Context(), r.args[0])) })

	var rule ruleFlags
	rule.register(g.add("add --label TEXT (--keyword TERM… | --pattern RE)", "Add a rule, or with --id replace one", cobra.NoArgs, rule.save))
	rule.register(g.add("try [FILE] (--keyword TERM… | --pattern RE)", "Run a rule on a sample without saving it", cobra.MaximumNArgs(1), rule.try))

	var examples customrules.Examples
	g.add("suggest [EXAMPLE]…", "Write a pattern from 2 to 5 examples, given here or one to a line on standard input", cobra.ArbitraryArgs,
		func(r rulesRun) error { return r.suggest(examples) },
	).Flags().StringArrayVar(&examples.Counter, "not", nil, "a `VALUE` that must not match; up to 3")

	var pack customrules.Pack
	flags := g.add("import [FILE]", "Import a rule pack, leaving out its bad rules", cobra.MaximumNArgs(1), func(r rulesRun) error { return r.importPack(pack) }).Flags()
	flags.StringVar(&pack.Name, "name", "", "the profile's `NAME` (default: from the pack's [meta] name)")
	flags.BoolVar(&pack.DryRun, "dry-run", false, "report, and write nothing")
	return g.parent
}

type ruleFlags struct {
	customrules.Input
	file string
}

func (f *ruleFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Label, "label", "", "what people call this kind of data, as `TEXT` of up to 32 characters")
	flags.StringArrayVar(&f.Keywords, "keyword", nil, "a `TERM` to mask; repeatable")
	flags.StringVar(&f.file, "keywords-file", "", "a `FILE` of terms, one to a line")
	flags.StringVar(&f.Pattern, "pattern", "", "a regular expression, `RE`")
	flags.StringVar(&f.ID, "id", "", "the rule's `ID` (default: from the label)")
	flags.StringVar(&f.Category, "category", "", "the `CATEGORY` that its tokens show (default: from the label)")
	cmd.MarkFlagsOneRequired("keyword", "keywords-file", "pattern")
}

func (r rulesRun) lines(file ...string) ([]string, error) {
	data, err := readInput(r.Command, file)
	return strings.FieldsFunc(string(data), func(c rune) bool { return c == '\n' || c == '\r' }), err
}

func (f *ruleFlags) complete(r rulesRun) error {
	if f.Kind = customrules.Keyword; f.Pattern != "" {
		f.Kind = customrules.Regex
	}
	if f.file == "" {
		return nil
	}
	terms, err := r.lines(f.file)
	f.Keywords = append(f.Keywords, terms...)
	return err
}

func (f *ruleFlags) save(r rulesRun) error {
	if f.Label == "" {
		return usagef("--label is required")
	}
	if err := f.complete(r); err != nil {
		return err
	}
	return r.saved(r.Upsert(r.Context(), f.Input))
}

func (f *ruleFlags) try(r rulesRun) error {
	sample, inputErr := readInput(r.Command, r.args)
	d, err := r.Read()
	if err = cmp.Or(inputErr, err, f.complete(r)); err != nil {
		return err
	}
	f.ID = cmp.Or(f.ID, "draft")
	report, err := r.DryRun(r.Context(), d, []customrules.Input{f.Input}, nil, sample)
	if err != nil {
		return err
	}
	text, missed := "POINTER\tRULE\tTOKEN", errors.New("the rule hit nothing")
	for _, h := range report.Hits {
		if text += "\n" + cmp.Or(h.Pointer, "-") + "\t" + h.RuleID + "\t" + h.Token; h.RuleID == f.ID {
			missed = nil
		}
	}
	return cmp.Or(r.print(report, nil, text), missed)
}

func (r rulesRun) suggest(examples customrules.Examples) error {
	cfg, err := r.Home.LoadConfig()
	if examples.Examples = r.args; err == nil && len(r.args) == 0 {
		examples.Examples, err = r.lines()
	}
	if err != nil {
		return err
	}
	s, err := customrules.Suggest(r.Context(), cfg.Models, examples)
	for _, note := range s.Notes {
		r.PrintErrln("redactkit:", note)
	}
	switch {
	case err != nil:
		return err
	case s.Pattern != nil:
		return r.print(s, new("written by the "+s.Engine+" engine"), *s.Pattern)
	case r.asJSON:
		err = printJSON(r.OutOrStdout(), s)
	}
	return cmp.Or(err, errors.New("no pattern fits all of the examples and none of the counter-examples"))
}

func (r rulesRun) importPack(pack customrules.Pack) error {
	data, err := readInput(r.Command, r.args)
	if err != nil {
		return err
	}
	pack.TOML = string(data)
	report, err := r.Import(r.Context(), pack)
	if err != nil {
		return err
	}
	verb := map[bool]string{false: "imported", true: "would import"}[pack.DryRun]
	text := fmt.Sprintf("%s %d rule(s) as %s: %s", verb, report.Imported, report.Name, strings.Join(report.Categories, ", "))
	for _, skipped := range report.Skipped {
		text += "\nskipped " + skipped.String()
	}
	if len(report.Replaces) > 0 {
		text += "\nother rules have these ids, and only the last in force runs: " + strings.Join(report.Replaces, ", ")
	}
	return r.print(report, report.Warning, text)
}
