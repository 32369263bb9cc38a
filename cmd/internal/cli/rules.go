package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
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

// A rulesGroup is the rules command, while its subcommands are being added.
type rulesGroup struct {
	*common
	parent *cobra.Command
	asJSON bool
}

func (g *rulesGroup) add(use, short string, args cobra.PositionalArgs, body func(rulesRun) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		h, err := g.editedHome()
		if err != nil {
			return err
		}
		editor := edit.New(h, io.Discard) // the command's own error or warning says it all
		err = body(rulesRun{Command: cmd, Store: customrules.Store{Editor: editor}, args: args, asJSON: g.asJSON})
		return errors.Join(err, editor.Runtime.Close())
	})
	g.parent.AddCommand(cmd)
	return cmd
}

// print writes a result as JSON, or else its text with the tabs aligned.
func (r rulesRun) print(result any, warning *string, text string) error {
	if warning != nil {
		clikit.Warn(r.Command, *warning)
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
		state := "off"
		if r.Enabled {
			state = "on"
		}
		text += "\n" + strings.Join([]string{r.ID, state, r.Kind, r.Category, r.Example, r.Label}, "\t")
	}
	return text
}

func (r rulesRun) printSaved(saved customrules.Saved, err error) error {
	if err != nil {
		return err
	}
	return r.print(saved, saved.Warning, ruleLines(saved.Rule))
}

func (r rulesRun) printRemoved(removed customrules.Removed, err error) error {
	if err != nil {
		return err
	}
	if !removed.Removed {
		return errors.New("no custom rule has that id")
	}
	return r.print(removed, removed.Warning, "removed "+r.args[0])
}

func rulesCommand(c *common) *cobra.Command {
	g := &rulesGroup{common: c, parent: &cobra.Command{
		Use:   "rules",
		Short: "Add rules of your own, and import packs of rules",
		Long: `Mask values of your own, by keywords or by a pattern, as the dashboard's page
"Custom rules" does. A pack is a file of rules to share. Running proxies pick up
each change.`,
		Example: `  redactkit rules suggest EMP-2024-0133 EMP-2025-0007 --not INV-2024-0133
  redactkit rules add --label 'Employee ID' --pattern 'EMP-\d{4}-\d{4}'
  redactkit rules import pack.toml --dry-run`,
		RunE: func(*cobra.Command, []string) error {
			return clikit.Usagef("give a command, such as list, add or import")
		},
	}}
	g.parent.PersistentFlags().BoolVar(&g.asJSON, "json", false, "print what the admin API would return")
	g.add("list", "List the custom rules", cobra.NoArgs, func(r rulesRun) error {
		rules, err := r.List()
		if err != nil {
			return err
		}
		return r.print(map[string]any{"rules": rules}, nil, ruleLines(rules...))
	})
	g.add("enable ID", "Switch a rule on", cobra.ExactArgs(1), func(r rulesRun) error {
		return r.printSaved(r.SetEnabled(r.Context(), r.args[0], true))
	})
	g.add("disable ID", "Switch a rule off, and keep it", cobra.ExactArgs(1), func(r rulesRun) error {
		return r.printSaved(r.SetEnabled(r.Context(), r.args[0], false))
	})
	g.add("remove ID", "Delete a rule", cobra.ExactArgs(1), func(r rulesRun) error {
		return r.printRemoved(r.Remove(r.Context(), r.args[0]))
	})
	g.add("remove-pack NAME", "Delete an imported pack", cobra.ExactArgs(1), func(r rulesRun) error {
		return r.printRemoved(r.RemovePack(r.Context(), r.args[0]))
	})

	var rule ruleFlags
	add := g.add("add --label TEXT (--keyword TERM… | --pattern RE)", "Add a rule, or with --id replace one",
		cobra.NoArgs, rule.save)
	rule.register(add)
	try := g.add("try [FILE] (--keyword TERM… | --pattern RE)", "Run a rule on a sample without saving it",
		cobra.MaximumNArgs(1), rule.try)
	rule.register(try)

	var examples customrules.Examples
	suggest := g.add("suggest [EXAMPLE]…",
		"Write a pattern from 2 to 5 examples, given here or one to a line on standard input",
		cobra.ArbitraryArgs, func(r rulesRun) error { return r.suggest(examples) })
	suggest.Flags().StringArrayVar(&examples.Counter, "not", nil, "a `VALUE` that must not match; up to 3")

	var pack customrules.Pack
	importPack := g.add("import [FILE]", "Import a rule pack, leaving out its bad rules",
		cobra.MaximumNArgs(1), func(r rulesRun) error { return r.importPack(pack) })
	flags := importPack.Flags()
	flags.StringVar(&pack.Name, "name", "", "the profile's `NAME` (default: from the pack's [meta] name)")
	flags.BoolVar(&pack.DryRun, "dry-run", false, "report, and write nothing")
	return g.parent
}

// ruleFlags describe one custom rule.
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

// lines returns the non-empty lines of a file, or of standard input.
func (r rulesRun) lines(file ...string) ([]string, error) {
	data, err := readInput(r.Command, file)
	return strings.FieldsFunc(string(data), func(c rune) bool { return c == '\n' || c == '\r' }), err
}

// complete sets the rule's kind, and adds the terms of --keywords-file.
func (f *ruleFlags) complete(r rulesRun) error {
	f.Kind = customrules.Keyword
	if f.Pattern != "" {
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
		return clikit.Usagef("--label is required")
	}
	if err := f.complete(r); err != nil {
		return err
	}
	return r.printSaved(r.Upsert(r.Context(), f.Input))
}

func (f *ruleFlags) try(r rulesRun) error {
	sample, err := readInput(r.Command, r.args)
	if err != nil {
		return err
	}
	d, err := r.Read()
	if err != nil {
		return err
	}
	if err := f.complete(r); err != nil {
		return err
	}
	f.ID = cmp.Or(f.ID, "draft")
	report, err := r.DryRun(r.Context(), d, []customrules.Input{f.Input}, nil, sample)
	if err != nil {
		return err
	}
	text := "POINTER\tRULE\tTOKEN"
	ruleHit := false
	for _, hit := range report.Hits {
		text += "\n" + cmp.Or(hit.Pointer, "-") + "\t" + hit.RuleID + "\t" + hit.Token
		if hit.RuleID == f.ID {
			ruleHit = true
		}
	}
	if err := r.print(report, nil, text); err != nil {
		return err
	}
	if !ruleHit {
		return errors.New("the rule hit nothing")
	}
	return nil
}

func (r rulesRun) suggest(examples customrules.Examples) error {
	cfg, err := r.Home.LoadConfig()
	if err != nil {
		return err
	}
	examples.Examples = r.args
	if len(r.args) == 0 {
		examples.Examples, err = r.lines()
		if err != nil {
			return err
		}
	}
	suggestion, err := customrules.Suggest(r.Context(), cfg.Models, examples)
	for _, note := range suggestion.Notes {
		clikit.Warn(r.Command, note)
	}
	if err != nil {
		return err
	}
	if suggestion.Pattern != nil {
		return r.print(suggestion, new("written by the "+suggestion.Engine+" engine"), *suggestion.Pattern)
	}
	if r.asJSON {
		if err := printJSON(r.OutOrStdout(), suggestion); err != nil {
			return err
		}
	}
	return errors.New("no pattern fits all of the examples and none of the counter-examples")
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
	verb := "imported"
	if pack.DryRun {
		verb = "would import"
	}
	categories := strings.Join(report.Categories, ", ")
	text := fmt.Sprintf("%s %d rule(s) as %s: %s", verb, report.Imported, report.Name, categories)
	for _, skipped := range report.Skipped {
		text += "\nskipped " + skipped.String()
	}
	for _, id := range report.Replaces {
		text += "\nanother rule has the id " + id + ", so the pack's is named " + report.Renamed[id] + " and both run"
	}
	return r.print(report, report.Warning, text)
}
