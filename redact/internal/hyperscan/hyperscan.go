//go:build hyperscan

// Package hyperscan is the yardstick of the scanner's benchmarks. It needs
// libhyperscan-dev, and nothing but tests imports it.
package hyperscan

/*
#cgo LDFLAGS: -lhs
#include <stdlib.h>
#include <hs/hs.h>

static int count(unsigned id, unsigned long long from, unsigned long long to, unsigned flags, void *total) {
	++*(long *)total;
	return 0;
}

static long scan(hs_database_t *db, hs_scratch_t *scratch, const char *text, unsigned length) {
	long total = 0;
	return hs_scan(db, text, length, 0, scratch, count, &total) == HS_SUCCESS ? total : -1;
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// A Database is patterns compiled together, in block mode, for match ends only.
// It is never freed.
type Database struct {
	db      *C.hs_database_t
	scratch *C.hs_scratch_t
}

// Compile returns Hyperscan's reason if it does not accept a pattern.
func Compile(patterns []string) (*Database, error) {
	var expressions []*C.char
	var flags, ids []C.uint
	for i, pattern := range patterns {
		expression := C.CString(pattern)
		defer C.free(unsafe.Pointer(expression))
		expressions, flags, ids = append(expressions, expression), append(flags, C.HS_FLAG_UTF8), append(ids, C.uint(i))
	}
	d := &Database{}
	var failure *C.hs_compile_error_t
	if C.hs_compile_multi(&expressions[0], &flags[0], &ids[0], C.uint(len(patterns)), C.HS_MODE_BLOCK, nil, &d.db, &failure) != C.HS_SUCCESS {
		defer C.hs_free_compile_error(failure)
		return nil, errors.New(C.GoString(failure.message))
	}
	if C.hs_alloc_scratch(d.db, &d.scratch) != C.HS_SUCCESS {
		return nil, errors.New("no scratch space")
	}
	return d, nil
}

// Count returns the number of match ends in a text, or -1.
func (d *Database) Count(text string) int {
	return int(C.scan(d.db, d.scratch, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint(len(text))))
}
