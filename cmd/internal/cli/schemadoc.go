package cli

import (
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/dbconn"
)

var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`", "#", `\#`,
	"\r\n", " ", "\n", " ", "\r", " ",
).Replace

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// schemaMarkdown describes tables for a reader, under a title.
func schemaMarkdown(title string, tables []dbconn.Table) string {
	var out strings.Builder
	line := func(format string, texts ...string) {
		args := make([]any, len(texts))
		for i, text := range texts {
			args[i] = escapeMarkdown(text)
		}
		fmt.Fprintf(&out, format+"\n", args...)
	}
	list := func(names []string) string { return strings.Join(names, ", ") }
	line("# %s", title)
	for _, t := range tables {
		line("\n## %s (%s)", t.QualifiedName, t.Kind)
		if t.Comment != "" {
			line("\n%s", t.Comment)
		}
		line("\n| Column | Type | Nullable | Masked | Comment |\n| --- | --- | --- | --- | --- |")
		for _, c := range t.Columns {
			line("| %s | %s | %s | %s | %s |", c.Name, c.Type, yesNo(c.Nullable), yesNo(c.Masked), c.Comment)
		}
		if len(t.PrimaryKey)+len(t.UniqueKeys)+len(t.Relations) > 0 {
			line("")
		}
		if t.PrimaryKey != nil {
			line("- Primary key: %s", list(t.PrimaryKey))
		}
		for _, key := range t.UniqueKeys {
			line("- Unique: %s", list(key))
		}
		for _, r := range t.Relations {
			line("- %s (%s) refers to %s (%s)", r.Table, list(r.Columns), r.References, list(r.ReferencedColumns))
		}
		if p := t.Privileges; p != nil {
			line("\n**Security**: what the role %s is granted. This is advisory; PostgreSQL decides.", p.Role)
			line("\n| SELECT | INSERT | UPDATE | DELETE |\n| --- | --- | --- | --- |")
			line("| %s | %s | %s | %s |", yesNo(p.Select), yesNo(p.Insert), yesNo(p.Update), yesNo(p.Delete))
		}
		if t.RowSecurity != nil && t.RowSecurity.Enabled {
			line("\n%s", t.RowSecurity.Note)
		}
	}
	return out.String()
}
