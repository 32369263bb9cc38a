package field

import "strings"

// tupleSignal matches the start of a list of rows: [(1, or [['id', or YAML's - [1,
const tupleSignal = `\[\s{0,9}[(\[](?:['\d]|None)|- \[[\w']`

// A tupleReader reads a table as Python prints one: a list of names, and then lists or tuples of as many values.
// The names are the first row, or stand just before the rows, as in {'columns': […], 'rows': […]}.
type tupleReader struct {
	sink *Sink
	text string
	row  []cell
}

var tupleOpeners = newByteSet("[(")

func readTuples(text string, sink *Sink) {
	r := tupleReader{sink: sink, text: text}
	for at := tupleOpeners.find(text, 0); at < len(text); at = tupleOpeners.find(text, at) {
		end, ok := r.readTuple(at)
		if ok && len(r.row) > 1 {
			end = r.readRows(at, end)
		}
		at = max(end, at+1)
	}
}

// readRows reads the rows after the header that r.row holds, and returns where they end.
func (r *tupleReader) readRows(headerStart, at int) int {
	next, ok := r.firstRow(headerStart, at)
	if !ok || !r.isHeader() {
		return at
	}
	t, ok := newTable(r.sink, r.row)
	for ok && tupleOpeners[byteAt(r.text, next)] {
		at, ok = r.readTuple(next)
		if ok && len(r.row) == len(t.keys) {
			t.addRow(r.row)
		}
		next = rowGaps.skip(r.text, at)
	}
	return at
}

var rowGaps = newByteSet(", \t\r\n-")

// firstRow returns where the rows start, given the range of a header.
func (r *tupleReader) firstRow(headerStart, headerEnd int) (int, bool) {
	before := strings.TrimRight(r.text[max(headerStart-longestLabel, 0):headerStart], " \r\n")
	if strings.HasSuffix(before, "[") {
		return rowGaps.skip(r.text, headerEnd), true
	}
	label := strings.Trim(before, `'":= `)
	if !headerMembers[strings.ToLower(wordBefore(label, len(label)))] {
		return 0, false
	}
	next := tupleOpeners.find(r.text[:min(len(r.text), headerEnd+longestLabel/2)], headerEnd)
	if inner := rowGaps.skip(r.text, next+1); tupleOpeners[byteAt(r.text, inner)] {
		return inner, true
	}
	return next, strings.HasSuffix(r.text[:next], "- ")
}

// isHeader tells two columns' names from a key and its value, or a key and its caption.
func (r *tupleReader) isHeader() bool {
	if len(r.row) > 2 {
		return true
	}
	first := r.sink.Key(nil, r.row[0].in(r.text))
	second := r.sink.Key(nil, r.row[1].in(r.text))
	return second.HasRules() && second.Words() != first.Words() || second.Words() == "id"
}

// readTuple puts the items of the list that opens at an offset in r.row, and returns where the list ends. It reports
// false, and how far it got, for what is not a list of plain values.
func (r *tupleReader) readTuple(at int) (int, bool) {
	r.row = r.row[:0]
	for len(r.row) < mostColumns {
		at = indentAndBreaks.skip(r.text, at+1)
		text := r.text[:min(len(r.text), at+longestQuoted/4)]
		item := cell{at, itemStops.find(text, at)}
		switch {
		case isQuote(byteAt(text, at)):
			item = cell{at + 1, closingQuote(text, at)}
			at = min(item.end+1, len(text))
		case byteAt(text, item.end) == '(' && item.end > at: // datetime.date(1984, 3, 9)
			item = cell{item.end + 1, itemBrackets.find(text, item.end+1)}
			at = min(item.end+1, len(text))
			item = undecorated(text, item)
		default:
			at = item.end
			if item.in(text) == "None" {
				item.end = item.start
			}
		}
		r.row = append(r.row, item)
		switch byteAt(text, at) {
		case ',':
		case ')', ']':
			return at + 1, true
		default:
			return at, false
		}
	}
	return at, false
}

var (
	indentAndBreaks = newByteSet(" \t\r\n")
	itemStops       = newByteSet(",()[]{}=\n")
	itemBrackets    = newByteSet("()")
)
