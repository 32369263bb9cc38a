// Package pdf reads the text of PDF files with PDFium. PDFium runs as WebAssembly, so it needs no cgo, sees no files,
// and has a cap on its memory. No error quotes a file.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// The limits of one file.
const (
	MaxPages  = 20000
	maxMemory = 512 << 20
	// stepTimeout bounds the opening of the file, and the reading of each page.
	stepTimeout = 30 * time.Second
)

// The refusals.
var (
	ErrDamaged  = fmt.Errorf("the PDF is damaged, or needs more than %d MiB or %v for a page", maxMemory>>20, stepTimeout)
	ErrPassword = errors.New("the PDF is password-protected; save a copy without the password")
)

// pool is made on first use. Compiling PDFium takes seconds, so the result is kept in the user's cache folder.
var pool = sync.OnceValues(func() (pdfium.Pool, error) {
	const wasmPageBytes = 64 << 10
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPageBytes).
		WithCloseOnContextDone(true)
	if dir, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "redactkit")); err == nil {
			config = config.WithCompilationCache(cache)
		}
	}
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal:      -1, // a PDF may be attached to another, so a bound could deadlock
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
})

// A File is an open PDF. It is not safe for concurrent use.
type File struct {
	Pages    int
	ctx      context.Context
	pdfium   pdfium.Pdfium
	document references.FPDF_DOCUMENT
	isKilled bool
}

// Open reads a file's structure. The caller must close the result.
func Open(ctx context.Context, data []byte) (*File, error) {
	instances, err := pool()
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	instance, err := instances.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	f := &File{ctx: ctx, pdfium: instance}
	err = f.step(func() error {
		opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
		if err != nil {
			return err
		}
		f.document = opened.Document
		count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.document})
		if err == nil {
			f.Pages = count.PageCount
		}
		return err
	})
	if err == nil && f.Pages > MaxPages {
		err = fmt.Errorf("the PDF has more than %d pages; split it", MaxPages)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close frees the file's memory.
func (f *File) Close() {
	if !f.isKilled {
		_ = f.pdfium.Close() // the instance is discarded whatever happens
	}
}

// step runs some calls of PDFium, and stops them when the time is up or the context is done.
func (f *File) step(work func() error) error {
	if f.isKilled {
		return ErrDamaged
	}
	ctx, cancel := context.WithTimeout(f.ctx, stepTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = f.pdfium.Kill() })
	err := work()
	f.isKilled = !stop()
	switch {
	case f.ctx.Err() != nil:
		return f.ctx.Err()
	case errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity):
		return ErrPassword
	case err != nil || f.isKilled:
		return ErrDamaged
	}
	return nil
}

// Property returns an entry of the document's information, such as "Author".
func (f *File) Property(name string) (value string, _ error) {
	err := f.step(func() error {
		// A file without the entry gives an error.
		if found, err := f.pdfium.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.document, Tag: name}); err == nil {
			value = found.Value
		}
		return nil
	})
	return value, err
}

// Attachments visits each file that is attached to the document.
func (f *File) Attachments(visit func(name string, data []byte) bool) error {
	count := 0
	err := f.step(func() error {
		found, err := f.pdfium.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.document})
		if err == nil {
			count = found.AttachmentCount
		}
		return err
	})
	for i := 0; i < count && err == nil; i++ {
		var name string
		var data []byte
		err = f.step(func() (err error) {
			name, data, err = f.attachment(i)
			return err
		})
		if err == nil && !visit(name, data) {
			break
		}
	}
	return err
}

func (f *File) attachment(i int) (string, []byte, error) {
	found, err := f.pdfium.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: f.document, Index: i})
	if err != nil {
		return "", nil, err
	}
	name, err := f.pdfium.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: found.Attachment})
	if err != nil {
		return "", nil, err
	}
	content, err := f.pdfium.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: found.Attachment})
	if err != nil {
		return "", nil, err
	}
	return name.Name, content.Contents, nil
}
