package filecopy

import "io"

// A progress follows how far a job has read.
type progress struct {
	tell func(done, total int64) // may be nil
	// total is the size of all the files, each of which is read in each of the passes.
	total, passes int64
	// finished counts the bytes of the files that are done with, and read those of the current one.
	finished, read int64
	file           io.ReaderAt
}

// watch returns a file whose reading counts as progress.
func (p *progress) watch(file io.ReaderAt) io.ReaderAt {
	p.file = file
	return p
}

// ReadAt counts only what continues the reading so far, since a ZIP archive is read from its end first.
func (p *progress) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := p.file.ReadAt(buffer, offset)
	if end := offset + int64(n); offset <= p.read && end > p.read {
		p.read = end
		p.show()
	}
	return n, err
}

func (p *progress) finish(size int64) {
	p.finished += size
	p.read = 0
	p.show()
}

func (p *progress) show() {
	if p.tell != nil {
		p.tell((p.finished+p.read)/p.passes, p.total)
	}
}
