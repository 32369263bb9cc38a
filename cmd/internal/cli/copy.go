package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/redact"
)

// copyFlags are those of redact and restore when they write copies.
type copyFlags struct {
	out        string
	keepImages bool
}

func (f *copyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "", "write a copy of each file and folder under `DIR`, in its own format")
}

// checkArgs takes any number of paths with --out, and otherwise at most one.
func (f *copyFlags) checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case f.out == "" && len(args) > 1:
		return clikit.Usagef("several files need --out DIR")
	case f.out == "" && f.keepImages:
		return clikit.Usagef("--allow-images needs --out DIR")
	case f.out != "" && len(args) == 0:
		return clikit.Usagef("--out needs the files or folders to copy")
	}
	for _, name := range []string{"tool", "arg", "sheet", "pages"} {
		if f.out != "" && cmd.Flags().Changed(name) {
			return clikit.Usagef("--out copies whole files, so it takes no --%s", name)
		}
	}
	return nil
}

// leastForProgress is how many bytes make a copy long enough for a log to show its progress.
const leastForProgress = 10_000_000

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// run writes the copies: masked ones, or with a recipient, restored ones.
func (f *copyFlags) run(c *common, cmd *cobra.Command, files *fileFlags, paths []string, to *redact.Recipient) error {
	return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
		how, err := files.how(s)
		if err != nil {
			return err
		}
		bar := &installBar{out: cmd.ErrOrStderr()}
		progress := func(done, total int64) {
			if total >= leastForProgress || isTerminal(bar.out) {
				bar.show(done, total)
			}
		}
		job := &filecopy.Job{
			Session:    s.Session,
			Call:       *c.callOf(""),
			To:         to,
			How:        how,
			KeepImages: f.keepImages,
			Private:    s.snapshot.Home().Dir,
			Progress:   progress,
		}
		report, err := job.Run(ctx, paths, f.out)
		bar.end()
		if err != nil {
			return err
		}
		cmd.PrintErrf("copied %d file(s) to %s\n", report.Copied, f.out)
		return judgeCopies(cmd, report)
	})
}

// judgeCopies lists what the copies lack, and fails if they lack anything.
func judgeCopies(cmd *cobra.Command, report *filecopy.Report) error {
	for _, line := range report.LeftOut {
		cmd.PrintErrln("left out:", line)
	}
	var lacks []string
	if len(report.LeftOut) > 0 {
		lacks = append(lacks, fmt.Sprintf("%d file(s) or part(s) left out", len(report.LeftOut)))
	}
	if report.Unrestored > 0 {
		lacks = append(lacks, tokensLeft(report.Unrestored))
	}
	if lacks == nil {
		return nil
	}
	return fmt.Errorf("the copy is not whole: %s", strings.Join(lacks, "; "))
}
