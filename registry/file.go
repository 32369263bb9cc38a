package registry

import "context"

// FileMasking extends [Masking] with what a file reader needs. A database
// states its columns, but a file's header row has to be found, and a long text
// has to be cut.
//
// The Masking that package redact returns is a FileMasking. Package filesrc
// refuses a non-nil Masking that is not, so a wrapper must embed FileMasking.
type FileMasking interface {
	Masking
	// FileRules returns the column rules that cover a file, given its base name.
	FileRules(file string) FileRules
	// Header says what the rules would make of a row if it were the file's
	// header. It changes nothing, so a reader can try several rows.
	Header(ctx context.Context, file string, labels []string) (Header, error)
	// Cut returns the greatest offset, no greater than at, where a text can end
	// without splitting a value or parting it from the words that identify it.
	Cut(ctx context.Context, text string, at int) (int, error)

	// A document's layout says things that its text does not: which cells are under a masked header, or that a line
	// break lies inside a value. With the next three, its reader passes that on.

	// RulesFor returns the rules that mask a column.
	RulesFor(ctx context.Context, column Column) ([]Rule, error)
	// Find returns what patterns, cues and known values would mask in a text, in order. It stores nothing.
	Find(ctx context.Context, text string) ([]Finding, error)
	// Mask masks a text now, with the ranges in also besides all that the rules find. It stores the values, and returns
	// the edits in order. Redacting the edited text again changes nothing.
	Mask(ctx context.Context, text string, also []Finding) ([]Edit, error)
}

// A Rule is one of the call's rules. It means something only to the FileMasking that returned it.
type Rule any

// A Finding is a range of a text's bytes that is to be masked.
type Finding struct {
	Start, End int
	// Rule is what masks it. If that is nil, it is the first rule of the Category, and with no such rule it stays.
	Rule     Rule
	Category string
	// IsGuess keeps the value from being masked wherever else it turns up.
	IsGuess bool
}

// An Edit replaces a range of a text's bytes.
type Edit struct {
	Start, End int
	Text       string
	// Category is that of the value which the edit masks, if it masks one.
	Category string
}

// FileRules describes the column rules that cover one file.
type FileRules struct {
	// Columns has the columns that db_field rules name, in lower case.
	Columns []string
	// Exact is set if one of those rules names this very file, not a glob.
	Exact bool
	// AllColumns is set if a rule, such as "customers.csv.*", masks the file's
	// columns whatever they are called.
	AllColumns bool
	// AllFiles is set if such a rule covers every other file too.
	AllFiles bool
}

// A Header is what the rules make of one header row.
type Header struct {
	// Named says for each label whether a rule or a cue masks its column because
	// of that label. A rule that masks all columns does not count.
	Named []bool
	// Hints is set if a label changes what is found in the cells below it, as
	// "account" does above numbers, whether or not it masks the whole column.
	Hints bool
	// ByRow is set if a cell can change how another of its row is masked, as one
	// under "key" does the one under "value".
	ByRow bool
	// Masking answers for the columns as they stand together: "name" is masked
	// beside "birthday", though not beside "price". It belongs to the same call.
	Masking FileMasking
}
