package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An sqlReader reads the rows of INSERT and COPY. An INSERT that lists no columns, as mysqldump writes it,
// takes them from a CREATE TABLE earlier in the text. SET and WHERE have pairs, and are read as such.
type sqlReader struct {
	sink   *Sink
	text   string
	at     int
	margin margin
	record []Field
	tables map[string][]string // the columns of each table that was created
}

var (
	sqlStarts = newByteSet("IiCcK")
	sqlNames  = func() *byteSet {
		set := *tagNameBytes
		set[':'] = false
		for _, c := range []byte("\"`[]$") {
			set[c] = true
		}
		return &set
	}()
)

func readSQL(text string, sink *Sink) {
	r := sqlReader{sink: sink, text: text, tables: map[string][]string{}}
	for r.at = sqlStarts.find(text, 0); r.at < len(text); r.at = sqlStarts.find(text, r.at) {
		start := r.at
		var read func()
		switch {
		case identifierBytes[byteAt(text, start-1)]:
		case r.accept("key") && byteAt(text, r.at+1) == '(':
			read = r.readKeyDetail
		case r.accept("into"), r.accept("insert") && hasAnyPrefix(text[r.at:], " [", " (", "("):
			read = r.readInsert
		case r.accept("copy"):
			read = r.readCopy
		case r.accept("create") && r.accept("table"):
			read = r.readCreate
		}
		if read != nil {
			r.margin = marginOf(text, lineStart(text, start, longestPath), start)
			read()
		}
		r.at = max(r.at, start+1)
	}
}

// skipSpace steps over white space, and the margin of each line.
func (r *sqlReader) skipSpace() {
	for r.at < len(r.text) && r.text[r.at] <= ' ' {
		r.at++
		if r.text[r.at-1] == '\n' {
			r.at = r.margin.skip(r.text, r.at)
		}
	}
}

// accept steps over a keyword or a sign, if it comes next.
func (r *sqlReader) accept(word string) bool {
	r.skipSpace()
	end := r.at + len(word)
	if !hasPrefixFold(r.text[r.at:], word) || isLetter(word[0]) && identifierBytes[byteAt(r.text, end)] {
		return false
	}
	r.at = end
	return true
}

// name reads a name, and returns its last part without quotes.
func (r *sqlReader) name() string {
	r.skipSpace()
	start := r.at
	if c := byteAt(r.text, start); c == '"' || c == '`' || c == '[' {
		if length := strings.IndexAny(r.text[start+1:min(start+1+longestLabel, len(r.text))], "\"`]"); length >= 0 {
			r.at += 1 + length
		}
	}
	r.at = sqlNames.skip(r.text, r.at)
	name := r.text[start:r.at]
	return strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`[]")
}

// columns reads a list of names in brackets, if one comes next.
func (r *sqlReader) columns() (names []string) {
	for more := r.accept("("); more; more = r.accept(",") {
		names = append(names, r.name())
	}
	r.accept(")")
	return names
}

var constraintWords = wordSet("PRIMARY FOREIGN UNIQUE KEY CONSTRAINT INDEX CHECK FULLTEXT")

func (r *sqlReader) readCreate() {
	if r.accept("if") && r.accept("not") {
		r.accept("exists")
	}
	table := r.name()
	var names []string
	for more := r.accept("("); more; more = r.accept(",") {
		if name := r.name(); !constraintWords[name] {
			names = append(names, name)
		}
		r.value(nil)
	}
	r.tables[table] = names
}

// header reads a table's name and columns, and returns the columns' keys.
func (r *sqlReader) header() []*scan.Key {
	table := r.name()
	names := r.columns()
	if names == nil {
		names = r.tables[table]
	}
	// A dump names the table once for each row, so the cost of a wide one must not be the text's square.
	names = names[:min(len(names), mostColumns)]
	parent := r.sink.Key(nil, table)
	keys := make([]*scan.Key, len(names))
	for i, name := range names {
		keys[i] = r.sink.Key(parent, name)
	}
	return keys
}

func (r *sqlReader) readInsert() {
	keys := r.header()
	if r.accept("overriding") && r.accept("system") {
		r.accept("value")
	}
	if r.accept("select") {
		r.readRow(keys)
		return
	}
	if !r.accept("values") && !r.accept("value") {
		return
	}
	r.readRows(keys)
	r.readParameters(keys)
}

// readParameters reads the values that SQLAlchemy quotes below a statement, in an error: [parameters: (7, 'Lee')].
func (r *sqlReader) readParameters(keys []*scan.Key) {
	const marker = "[parameters: "
	length := strings.Index(r.text[r.at:min(len(r.text), r.at+2*longestLabel)], marker)
	if length < 0 {
		return
	}
	r.at += length + len(marker)
	r.accept("[")
	r.readRows(keys)
}

// readRows reads rows in brackets, with commas between.
func (r *sqlReader) readRows(keys []*scan.Key) {
	for more := true; more && r.accept("("); more = r.accept(")") && r.accept(",") {
		r.readRow(keys)
	}
}

// readRow reads a list of expressions as one record.
func (r *sqlReader) readRow(keys []*scan.Key) {
	r.record = r.record[:0]
	for column := 0; column == 0 || r.accept(","); column++ {
		if column < len(keys) {
			r.record = append(r.record, r.value(keys[column]))
		} else {
			r.value(nil)
		}
	}
	r.sink.Record("", r.record)
}

// readKeyDetail reads the values that PostgreSQL quotes in an error: Key (id, last_name)=(7, Lee).
func (r *sqlReader) readKeyDetail() {
	names := r.columns()
	if !r.accept("=(") {
		return
	}
	line := r.text[:indexFrom(r.text[:min(len(r.text), r.at+longestQuoted/16)], r.at, '\n')]
	line = line[:max(strings.LastIndexByte(line[r.at:], ')'), 0)+r.at]
	for i, name := range names {
		end := len(line)
		if length := strings.Index(line[r.at:], ", "); length >= 0 && i < len(names)-1 {
			end = r.at + length
		}
		r.sink.Add(Field{Key: r.sink.Key(nil, name), Start: r.at, End: end, Syntax: scan.Cell})
		r.at = min(end+len(", "), len(line))
	}
}

// value reads an expression, up to the comma or bracket that ends it. Its field is its first string, or
// else the number that it is.
func (r *sqlReader) value(key *scan.Key) Field {
	r.skipSpace()
	f := Field{Key: key, Start: r.at, End: r.at, Syntax: scan.Cell}
	start := r.at
	hasString := false
	for depth := 0; r.at < len(r.text); r.at++ {
		c := r.text[r.at]
		if c == ';' || depth == 0 && (c == ',' || c == ')') {
			break
		}
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		case '$':
			if r.at != start {
				continue
			}
			if from, to, ok := dollarQuoted(r.text, r.at); ok {
				f.Start = from
				f.End = to
				hasString = true
				r.at = to
			}
		case '\'', '"':
			end := r.closingQuote()
			if !hasString && (c == '\'' || r.at == start && !strings.Contains(r.text[start:end], " + ")) {
				f.Start = r.at + 1
				f.End = end
				hasString = true
			}
			r.at = min(end, len(r.text)-1)
		}
	}
	if !hasString && isDigit(byteAt(r.text, start)) {
		f.Start, f.End = trimmed(r.text, start, r.at)
	}
	return f
}

// closingQuote ends the string that opens here. A backslash escapes a quote in MySQL and not in standard
// SQL, so what follows the quote decides.
func (r *sqlReader) closingQuote() int {
	quote := r.text[r.at]
	for at := r.at + 1; at < len(r.text); at++ {
		switch c := r.text[at]; {
		case c == '\\' && !hasAnyPrefix(r.text[at+1:], "',", "');", "'),"), c == quote && byteAt(r.text, at+1) == quote:
			at++
		case c == quote:
			return at
		}
	}
	return len(r.text)
}

// dollarQuoted returns the range of a short string in PostgreSQL's $$ or $tag$ quotes, if one opens at an offset.
func dollarQuoted(text string, at int) (start, end int, ok bool) {
	if byteAt(text, at) != '$' {
		return 0, 0, false
	}
	text = text[:min(len(text), at+longestUnquoted)]
	start = identifierBytes.skip(text, at+1) + 1
	if byteAt(text, start-1) != '$' || isDigit(text[at+1]) {
		return 0, 0, false
	}
	length := strings.Index(text[start:], text[at:start])
	if length <= 0 || strings.ContainsAny(text[start:start+length], "\n$") {
		return 0, 0, false
	}
	// In a Makefile, $$user:$$host is two variables.
	return start, start + length, !identifierBytes[byteAt(text, start+length+start-at)] && text[start] != '(' && text[start] != '{'
}

// readCopy reads the rows of a PostgreSQL dump, which end with a line of \. alone.
func (r *sqlReader) readCopy() {
	keys := r.header()
	if !r.accept("from") || !r.accept("stdin") {
		return
	}
	end := indexFrom(r.text, r.at, '\n')
	rows := rowReader{text: r.text, margin: r.margin, delimiter: '\t', isUnquoted: true}
	if strings.Contains(strings.ToLower(r.text[r.at:end]), "csv") {
		rows.delimiter = ','
		rows.isUnquoted = false
	}
	t := table{sink: r.sink, keys: keys}
	var row []cell
	for r.at = min(end+1, len(r.text)); r.at < len(r.text); {
		row, r.at = rows.read(row[:0], r.at)
		if len(row) == 1 && (len(keys) > 1 || row[0].in(r.text) == `\.`) {
			return
		}
		t.addRow(row)
	}
}
