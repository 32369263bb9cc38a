package lineage

import (
	"errors"
	"fmt"
	"slices"
)

// MaxGuesses is how many different literals one statement may hold against masked values.
const MaxGuesses = 20

// An Analysis applies the policy to one statement. After a refusal its methods go on returning
// values, so a front end needs to check [Analysis.Err] only at the end.
type Analysis struct {
	Catalog Catalog
	// IsMySQL says that the engine compares a text with a number by the text's leading digits,
	// and cuts the values of a recursive query to the width of its first rows.
	IsMySQL bool

	// Matches has, for each token's number, the masked value that the token is compared with.
	Matches map[int]Value
	// MatchesLiteral says that a masked text is compared with a literal.
	MatchesLiteral bool

	err     error
	views   int // how many views deep the walk is
	rows    int
	steps   int
	guesses map[string]bool
}

// A Refusal is the error for a statement that could spell a masked value out.
type Refusal struct{ message string }

func (r *Refusal) Error() string { return r.message }

// Err returns the first refusal or failure.
func (a *Analysis) Err() error { return a.err }

// Fail ends the analysis with an error, unless it is nil or another came first.
func (a *Analysis) Fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

const maxSteps = 500_000

// Step counts a node of the statement, and reports whether the walk should go on.
func (a *Analysis) Step() bool {
	a.steps++
	if a.steps > maxSteps {
		a.Fail(errors.New("the statement is too complex to check; split it up"))
	}
	return a.err == nil
}

// InView reports whether the walk is inside a view's definition.
func (a *Analysis) InView() bool { return a.views > 0 }

// View follows a view's definition. The operator wrote that, so nothing in it is refused: what
// it makes from a masked column is masked, and can be sorted and grouped by.
func (a *Analysis) View(follow func() []Value) []Value {
	a.views++
	values := slices.Clone(follow())
	a.views--
	for i := range values {
		values[i].canSort = values[i].IsMasked()
	}
	return values
}

const whatIsAllowed = "A masked column can be selected, concatenated, grouped by, counted, sorted, tested for NULL, " +
	"joined to or unioned with another masked column, and compared by =, <> or IN with tokens or a few literals"

// refuse ends the analysis if one of the values is masked.
func (a *Analysis) refuse(use, advice string, values ...Value) Value {
	made := opaque(values...)
	if made.IsMasked() && !a.InView() {
		c := made.Masked[0]
		a.Fail(&Refusal{fmt.Sprintf("%s is masked, so %s is refused: it could spell the values out. %s.%s",
			c, use, advice, c.Coarse.advice())})
	}
	return made
}

var errMisplacedToken = &Refusal{"a token can only be compared with a masked column, by =, <> or IN, as in " +
	"WHERE email = '<token>'. To look for it in a column that is not masked, use a filter of db_select"}

// Examine is for a use that looks into its operands, such as LIKE, arithmetic or most functions.
// It refuses masked ones.
func (a *Analysis) Examine(use string, values ...Value) Value {
	return a.examine(use, false, values)
}

func (a *Analysis) examine(use string, asJSON bool, values []Value) Value {
	var documents []Value
	for _, v := range values {
		if v.kind == token {
			a.Fail(errMisplacedToken)
		}
		if a.hidesMasked(v, asJSON) {
			// In a view, the result is masked under the rules of the places inside.
			documents = append(documents, Value{Masked: []*Column{v.Stored}})
		}
	}
	if documents != nil && !a.InView() {
		a.Fail(&Refusal{fmt.Sprintf("a key inside %s is masked, so %s is refused on the whole document. "+
			"Select the document as it is, or take one key out of it with a constant path", documents[0].Masked[0], use)})
	}
	made := opaque(append(documents, a.refuse(use, whatIsAllowed, values...))...)
	made.IsFigure = areFigures(values)
	return made
}

// areFigures reports whether some values are figures, with at most literals among them.
func areFigures(values []Value) bool {
	isFigure := func(v Value) bool { return v.IsFigure }
	isOther := func(v Value) bool { return !v.IsFigure && v.kind != literal }
	return slices.ContainsFunc(values, isFigure) && !slices.ContainsFunc(values, isOther)
}

func (a *Analysis) hidesMasked(v Value, asJSON bool) bool {
	if v.Stored == nil || v.IsMasked() || a.err != nil {
		return false
	}
	hides, err := a.Catalog.HidesMasked(v.Stored, asJSON)
	a.Fail(err)
	return hides
}

// Select is for an item of a select list.
func (a *Analysis) Select(v Value) Value {
	if v.kind == token || v.atSign != noAtSign {
		return a.Examine("the position of a character", v)
	}
	if v.kind == literal { // from here on it is a column of rows that the query made
		return Value{typ: v.typ}
	}
	return v
}

// Rows is for the columns of one entry in FROM, which are read from rows of their own.
func (a *Analysis) Rows(columns []Value, isTable bool) []Value {
	columns = slices.Clone(columns)
	renumbered := map[int]int{}
	for i, v := range columns {
		if v.row == 0 && !isTable {
			continue
		}
		if renumbered[v.row] == 0 {
			a.rows++
			renumbered[v.row] = a.rows
		}
		columns[i].row = renumbered[v.row]
	}
	return columns
}

// OtherRow is for a value that is taken from another row, as by a subquery or LAG.
func (a *Analysis) OtherRow(v Value) Value {
	v = a.Select(v)
	v.row = 0
	return v
}

// Sort is for a key of ORDER BY, GROUP BY, PARTITION BY or DISTINCT, any of which may sort.
func (a *Analysis) Sort(values ...Value) {
	for _, v := range values {
		v = a.Select(v)
		if !v.canSort {
			a.refuse("sorting or grouping it among other values",
				"Sort or group by the column itself, and use the expression only in the outermost select list", v)
		}
	}
}

// Equal is for =, <>, IN and the like.
func (a *Analysis) Equal(left, right Value) Value {
	if right.IsMasked() {
		left, right = right, left
	}
	switch {
	case left.kind == null || right.kind == null:
		a.Select(left)
		a.Select(right)
		return Value{}
	case !left.IsMasked():
		return a.Examine("a comparison", left, right)
	case !left.canMatch:
		return a.refuse("comparing a part or a list of its values", whatIsAllowed, left, right)
	case right.kind == token:
		if a.Matches == nil {
			a.Matches = map[int]Value{}
		}
		a.Matches[right.token] = left
		return Value{}
	case right.kind == literal:
		return a.equalsLiteral(left, right)
	case !left.isWhole() || !right.isWhole():
		return a.refuse("comparing it with unmasked or computed values",
			"Join on a key, or on another masked column; or compare it with tokens or a few literals", left, right)
	case a.IsMySQL && left.typ != right.typ:
		return a.refuse("comparing it with a column of another type", "Join on a key", left, right)
	}
	return Value{}
}

func (a *Analysis) equalsLiteral(masked, guess Value) Value {
	if a.InView() { // the view's answer, for every row, would tell who has that value
		return opaque(masked)
	}
	if a.IsMySQL && guess.typ == Number && masked.typ != Number {
		return a.refuse("comparing it with a number", "Put the literal in quotes", masked)
	}
	a.MatchesLiteral = a.MatchesLiteral || masked.typ == Text
	a.guess(masked, guess)
	return Value{}
}

// guess counts a literal that could confirm a masked value.
func (a *Analysis) guess(masked, guess Value) {
	if a.InView() {
		return
	}
	if a.guesses == nil {
		a.guesses = map[string]bool{}
	}
	a.guesses[guess.literal] = true
	if len(a.guesses) > MaxGuesses {
		a.refuse(fmt.Sprintf("holding more than %d literals against it", MaxGuesses), "Use tokens, or keys", masked)
	}
}

// Union is for one column of UNION, INTERSECT or EXCEPT. Unless it is UNION ALL, pass the result to Sort.
func (a *Analysis) Union(arms ...Value) Value {
	arms = slices.Clone(arms)
	for i := range arms {
		arms[i] = a.OtherRow(arms[i])
	}
	return a.either("a union with unmasked or computed values",
		"Give it a column of its own, with NULL in the other arms", arms)
}

// Either is for the results of CASE, COALESCE and the like.
func (a *Analysis) Either(choices ...Value) Value {
	return a.either("mixing it with computed values, or with another table's unmasked ones",
		"Select them as separate columns", choices)
}

// OneOf is for a name that may stand for any of several columns.
func (a *Analysis) OneOf(name string, candidates []Value) Value {
	candidates = slices.Clone(candidates)
	isOpen := func(v Value) bool { return !v.IsMasked() && v.kind != null }
	if slices.ContainsFunc(candidates, isOpen) && slices.ContainsFunc(candidates, Value.IsMasked) {
		return a.refuse("the ambiguous name "+name,
			"Qualify the name with its table, and give each table and computed column an alias of its own", candidates...)
	}
	return a.Either(candidates...)
}

func (a *Analysis) either(use, advice string, choices []Value) Value {
	choices = slices.DeleteFunc(slices.Clone(choices), Value.IsNull)
	if len(choices) == 0 {
		return Null()
	}
	made := opaque(choices...)
	made.row = commonRow(choices)
	first := choices[0]
	isOther := func(v Value) bool { return v.Stored != first.Stored || v.kind != computed }
	if !slices.ContainsFunc(choices, isOther) {
		made.Stored = first.Stored
	}
	if !made.IsMasked() {
		if made.Stored == nil {
			made = a.Examine("mixing it with other values", choices...)
		}
		made.typ = first.typ
		return made
	}
	made.typ = first.typ
	made.canSort = true
	made.canMatch = true
	for _, v := range choices {
		if !v.IsMasked() && !a.mayStandBeside(made, v) {
			return a.refuse(use, advice, choices...)
		}
		v = a.Select(v)
		made.canSort = made.canSort && v.isWhole() && v.typ == first.typ
		made.canMatch = made.canMatch && (v.canMatch || !v.IsMasked())
		made.isMixed = made.isMixed || v.isMixed || !v.IsMasked()
		made.parts = max(made.parts, v.parts)
		made.padding = max(made.padding, v.padding)
		if v.typ != first.typ {
			made.typ = Other
		}
	}
	return made
}

// mayStandBeside reports whether an unmasked value may share a token with a masked one. Equal values
// get equal tokens, so it must not be a way to try many guesses: it is a literal, or from the same row.
func (a *Analysis) mayStandBeside(masked, open Value) bool {
	if open.kind == literal {
		a.guess(masked, open)
		return true
	}
	return masked.row != 0 && open.Stored != nil && !a.hidesMasked(open, false)
}

// commonRow returns the row that all the values but literals are read from, or 0.
func commonRow(values []Value) int {
	row := 0
	for _, v := range values {
		if v.kind == literal || v.kind == null {
			continue
		}
		if v.row == 0 || row != 0 && v.row != row {
			return 0
		}
		row = v.row
	}
	return row
}

const maxRounds = 64

// Recursive follows a recursive query until its columns' origins stop changing. The function follows
// it once, given the columns so far. At first there are none, and each is to be taken as [Null].
func (a *Analysis) Recursive(follow func(soFar []Value) []Value) []Value {
	first := follow(nil)
	soFar := first
	for range maxRounds {
		next := follow(soFar)
		if a.err != nil || slices.EqualFunc(soFar, next, Value.sameAs) {
			a.checkWidths(first, next)
			return next
		}
		soFar = next
	}
	a.Fail(errors.New("the recursive query is too complex to check"))
	return soFar
}

// checkWidths refuses masked values that MySQL might cut, since it takes a column's type from the first arm.
func (a *Analysis) checkWidths(first, last []Value) {
	if !a.IsMySQL || len(first) != len(last) {
		return
	}
	for i, v := range last {
		if v.IsMasked() && (!v.sameAs(first[i]) || v.Stored == nil) {
			a.refuse("building on it in a recursive query", "Recurse over keys, and join the masked columns afterwards", v)
		}
	}
}
