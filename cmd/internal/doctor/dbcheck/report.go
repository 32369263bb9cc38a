package dbcheck

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
)

// A Report is the outcome of checking one source. It holds no value.
type Report struct {
	source    string
	columns   []column
	unmatched []string
	warnings  []string
}

type column struct {
	dbconn.ColumnCheck
	// looks says what its sample looks like.
	looks string
	// category is what most of its values are, or "".
	category string
	// mentions says that some of its values have personal data among other text.
	mentions bool
}

func (c column) name() string { return c.Table + "." + c.Column }

// isExposed reports whether the column looks personal, and nobody has decided on it.
func (c column) isExposed() bool { return c.category != "" && !c.Masked && !c.Exempt && !c.Copied }

// Check samples each column of a source, and checks the rules against its schema.
func Check(
	ctx context.Context, snapshot *home.Snapshot, manager *redact.Manager, session *redact.Session, name string,
) (*Report, error) {
	source, masking, err := Open(snapshot, session, name)
	if err != nil {
		return nil, err
	}
	r := &Report{source: name}
	r.warnings, err = source.Warnings(ctx)
	if err != nil {
		return nil, err
	}
	if source.UnmaskedSQL {
		r.warnings = append(r.warnings, "unmasked_sql lets db_query read the masked columns under an alias")
	}
	r.unmatched, err = Unmatched(ctx, snapshot, session, name)
	if err != nil {
		return nil, err
	}
	checks, err := source.CheckColumns(ctx, masking)
	if err != nil {
		return nil, err
	}
	masked := maskedValues(checks)
	for _, check := range checks {
		c := column{ColumnCheck: check}
		if err := c.judge(ctx, manager, masked); err != nil {
			return nil, err
		}
		c.Sample = nil
		r.columns = append(r.columns, c)
	}
	return r, nil
}

// maskedValues maps the sampled values of the masked columns, unless they could match by chance, to a column that has them.
func maskedValues(checks []dbconn.ColumnCheck) map[string]string {
	const shortest = 5
	columns := map[string]string{}
	for _, check := range checks {
		for _, value := range check.Sample {
			if check.Masked && len(value) >= shortest && strings.ContainsFunc(value, unicode.IsLetter) && columns[value] == "" {
				columns[value] = check.Table + "." + check.Column
			}
		}
	}
	return columns
}

// judge says what the column's sample looks like. Masked has the result of [maskedValues].
func (c *column) judge(ctx context.Context, manager *redact.Manager, masked map[string]string) error {
	tally, err := ScanSample(ctx, manager, c.Sample)
	if err != nil {
		return fmt.Errorf("%s: %w", c.name(), err)
	}
	c.category = tally.Category()
	c.mentions = len(tally.Within) > 0
	looks := slices.Concat(c.shares("%s", tally.Whole), c.shares("%s in text", tally.Within))

	copies := map[string]int{}
	for _, value := range c.Sample {
		if other := masked[value]; other != "" && !c.Masked {
			copies[other]++
		}
	}
	if other := majority(copies, len(c.Sample)); other != "" {
		looks = append(looks, "values of "+other)
		c.category = cmp.Or(c.category, "PERSONAL")
	}
	c.looks = strings.Join(looks, ", ")
	return nil
}

func (c *column) shares(format string, counts map[string]int) []string {
	var shares []string
	for _, category := range commonest(counts) {
		shares = append(shares, fmt.Sprintf(format+" %d/%d", category, counts[category], len(c.Sample)))
	}
	return shares
}

// Err says what the operator must mend, or is nil.
func (r *Report) Err() error {
	problems := slices.Clone(r.unmatched)
	for _, c := range r.columns {
		if c.isExposed() {
			problems = append(problems, fmt.Sprintf("%s is not masked, and looks like %s", printable(c.name()), c.category))
		}
	}
	if problems == nil {
		return nil
	}
	return fmt.Errorf("%s needs attention:\n  %s", r.source, strings.Join(problems, "\n  "))
}

// printable keeps a name from breaking a line or a column.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
}

// Print writes a line for each column, then the warnings, then the rules to paste.
func (r *Report) Print(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, "COLUMN\tMASKED\tWHY\tSAMPLE\n") // a Builder takes all
	hasMentions := false
	for _, c := range r.columns {
		state := "no"
		switch {
		case c.Masked:
			state = "yes"
		case c.isExposed():
			state = "NO"
		case c.mentions && !c.Exempt:
			hasMentions = true
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			printable(c.name()), state, cmp.Or(printable(c.Reason), "-"), cmp.Or(printable(c.looks), "-"))
	}
	_ = table.Flush()
	for _, warning := range r.warnings {
		fmt.Fprintf(&text, "\nwarning: %s\n", warning)
	}
	if hasMentions {
		fmt.Fprintf(&text, "\nSome unmasked columns have personal data in their text. It is masked where the rules find it, "+
			"but SQL can cut it up.\n'redactkit db learn %s' also hides the masked columns' values there.\n", r.source)
	}
	r.writeRules(&text)
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) writeRules(text *strings.Builder) {
	fields := map[string][]string{}
	var all []string
	for _, c := range r.columns {
		if c.isExposed() {
			field := string(rawjson.Quote(c.name())) // a JSON string is also one of TOML
			fields[c.category] = append(fields[c.category], field)
			all = append(all, field)
		}
	}
	if all == nil {
		return
	}
	text.WriteString("\n# To mask the columns marked NO, add this to config.toml:\n")
	for _, category := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintf(text, "\n[redaction.rules.%s]\ntype = \"db_field\"\nsource = \"db\"\nfields = [%s]\ncategory = %q\n",
			r.ruleID(category), strings.Join(fields[category], ", "), category)
	}
	fmt.Fprintf(text, "\n# Or, for any that is not personal, add it to [db_sources.%s]:\n# unmasked_columns = [%s]\n",
		r.source, strings.Join(all, ", "))
}

// ruleID names a rule after its category's first exposed column, so that the rule from a later check has another name.
func (r *Report) ruleID(category string) string {
	first := r.columns[slices.IndexFunc(r.columns, func(c column) bool { return c.isExposed() && c.category == category })]
	id := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToLower(r)
	}, "db_"+category+"_"+first.name())
	const longest = 64
	return id[:min(len(id), longest)]
}
