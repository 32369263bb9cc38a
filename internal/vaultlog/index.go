package vaultlog

import (
	"context"
	"time"
)

// A Batch is the sealed new values of one call. Package redact documents its fields.
type Batch struct {
	Values, Tokens []byte
	Expires, Purge time.Time
}

// A NumberedBatch is a batch with its place in a log.
type NumberedBatch struct {
	Batch
	Seq int64
}

// An IndexedVault is a vault that can keep an index with each log. Its methods return [errors.ErrUnsupported] if
// it turns out that it cannot.
type IndexedVault interface {
	// CommitAll appends several batches to a log in one step, and returns the position of the last.
	CommitAll(ctx context.Context, log ID, batches []Batch) (Position, error)
	// WithIndexes calls use with a store that is good until use returns.
	WithIndexes(ctx context.Context, use func(context.Context, IndexStore) error) error
}

// An IndexStore keeps the sealed segments of indexes. They belong to a log's epoch, and are erased with it.
type IndexStore interface {
	// Headers returns a log's epoch and the headers of its segments, in order. Without a log it returns zeros.
	Headers(ctx context.Context, log ID) (epoch int64, headers [][]byte, err error)
	// Page returns a page of the segment that starts at a position, or nil if there is none.
	Page(ctx context.Context, first Position, number int) ([]byte, error)
	// Batches returns the batches from a position up to a number. It may stop early, but not before the first.
	Batches(ctx context.Context, first Position, last int64) ([]NumberedBatch, error)
	// PutSegment stores a segment in one step. It does nothing, and reports false, if the epoch has ended or its
	// headers are no longer those that the caller has seen.
	PutSegment(ctx context.Context, segment Segment, seen [][]byte) (bool, error)
}

// A Segment is the index of one run of a log's batches.
type Segment struct {
	// First is where the run starts. The segment replaces those that start from there up to ReplacesUpTo.
	First        Position
	ReplacesUpTo int64
	Header       Page
	Pages        []Page
}

// A Page is ciphertext that the vault removes at a time, or never if that is zero.
type Page struct {
	Sealed []byte
	Purge  time.Time
}

// LastSeq is above the number of any batch.
const LastSeq = 1<<40 - 1
