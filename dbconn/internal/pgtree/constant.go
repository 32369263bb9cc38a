package pgtree

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// TypeOf returns the class of the type with an OID.
func TypeOf(oid int64) lineage.Type {
	switch oid {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID:
		return lineage.Text
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return lineage.Number
	case pgtype.JSONOID, pgtype.JSONBOID:
		return lineage.JSON
	}
	return lineage.Other
}

// headerBytes is the length word before a text.
const headerBytes = 4

// constant reads a CONST. Numbers are read as little-endian; on another server they read as
// values for which no rule makes an exception.
func constant(n *Node) lineage.Value {
	oid := n.Int("consttype")
	if n.Text("constisnull") == "true" {
		if oid == pgtype.NameOID || oid == pgtype.QCharOID || oid == pgtype.Float4OID {
			return lineage.Value{} // in a union, these types would cut the other arm's values
		}
		return lineage.Null()
	}
	switch {
	case oid == pgtype.Int4OID && len(n.Datum) >= 4:
		number := int32(binary.LittleEndian.Uint32(n.Datum))
		return lineage.Literal(lineage.Number, strconv.Itoa(int(number)))
	case oid == pgtype.UnknownOID && len(n.Datum) > 0: // it ends in a NUL
		return text(n.Datum[:len(n.Datum)-1])
	case TypeOf(oid) == lineage.Text && len(n.Datum) >= headerBytes:
		return text(n.Datum[headerBytes:])
	}
	return lineage.Literal(lineage.Other, "0x"+hex.EncodeToString(n.Datum))
}

// text returns a literal, unless the server's encoding keeps it from being read.
func text(data []byte) lineage.Value {
	if !utf8.Valid(data) {
		return lineage.Value{}
	}
	return lineage.Literal(lineage.Text, string(data))
}

// textArray reads a constant such as '{a,b}'::text[], of one dimension and with no NULL.
func textArray(n *Node) (elements []lineage.Value, ok bool) {
	// The header's words are the length, dimensions, offset of data after a NULL, type, size and lower bound.
	const arrayHeaderBytes = 24
	word := func(at int) int { return int(binary.LittleEndian.Uint32(n.Datum[at:])) }
	isTexts := n.Is("CONST") && (n.Int("consttype") == pgtype.TextArrayOID || n.Int("consttype") == pgtype.VarcharArrayOID)
	if !isTexts || len(n.Datum) < arrayHeaderBytes || word(4) != 1 || word(8) != 0 {
		return nil, false
	}
	for at := arrayHeaderBytes; at+headerBytes <= len(n.Datum); {
		size := word(at) >> 2
		if size < headerBytes || at+size > len(n.Datum) {
			return nil, false
		}
		elements = append(elements, text(n.Datum[at+headerBytes:at+size]))
		at += (size + 3) &^ 3
	}
	return elements, len(elements) == word(16)
}
