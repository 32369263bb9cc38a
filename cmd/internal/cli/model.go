package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/ner/model"
)

func modelCommand(c *common) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Install, show or remove the optional NER model, which finds more names",
		Long: `A named-entity recognition (NER) model finds more names and addresses than the
built-in rules do. It runs on this machine, for the profile ai_pii and for rules of
the type ner. A running proxy notices when it is installed or removed.`,
		RunE: func(*cobra.Command, []string) error { return clikit.Usagef("give install, status or remove") },
	}
	cmd.AddCommand(modelInstallCommand(c), modelStatusCommand(c), modelRemoveCommand(c))
	return cmd
}

// installer returns the NER model's installer. It refuses a config that does
// not parse, whose model_dir may have been lost.
func (c *common) installer(opts model.Options) (*model.Installer, error) {
	snapshot, err := c.snapshot()
	if err != nil {
		return nil, err
	}
	cfg, err := snapshot.Redaction()
	if err != nil {
		return nil, err
	}
	return snapshot.Home().ModelInstaller(cfg.NER, opts), nil
}

func modelInstallCommand(c *common) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Download and verify the NER model (945 MB) and ONNX Runtime",
		Long: `Download OpenAI's Privacy Filter and ONNX Runtime, and verify each file against
its pinned SHA-256. Run it again to resume, or to verify and repair. HF_ENDPOINT
and HTTPS_PROXY are honoured. If redaction.ner.model_dir holds an NER model of
your own, only the runtime is installed.`,
		Example: `  redactkit model install
  redactkit model install --from /media/usb/privacy-filter`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			bar := &installBar{out: cmd.ErrOrStderr()}
			options := model.Options{Endpoint: clikit.Env("HF_ENDPOINT"), From: from, Progress: bar.show}
			installer, err := c.installer(options)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			err = installer.Install(ctx)
			bar.end()
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted; run it again to resume")
			}
			if err != nil {
				return err
			}
			cmd.PrintErrln(`To use it, add "ai_pii" to redaction.profiles, and keep the other profiles on.`)
			return printModel(cmd.OutOrStdout(), installer.Status())
		}),
	}
	cmd.Flags().StringVar(&from, "from", "",
		"copy the NER model's files and the runtime's archive from `DIR`, with no network")
	return cmd
}

// An installBar is a bar on a terminal, and a line for each tenth in a log.
type installBar struct {
	out    io.Writer
	bar    *progressbar.ProgressBar
	tenths int64
}

func (b *installBar) show(done, total int64) {
	file, isFile := b.out.(*os.File)
	switch {
	case total == 0:
	case isFile && term.IsTerminal(int(file.Fd())):
		if b.bar == nil {
			b.bar = progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(b.out),
				progressbar.OptionShowBytes(true),
				progressbar.OptionShowCount(),
				progressbar.OptionThrottle(50*time.Millisecond),
				progressbar.OptionFullWidth())
		}
		_ = b.bar.Set64(done) // an install does not fail for its bar
	case done*10/total > b.tenths:
		b.tenths = done * 10 / total
		_, _ = fmt.Fprintf(b.out, "%d of %d MB\n", done/1e6, total/1e6)
	}
}

func (b *installBar) end() {
	if b.bar != nil {
		_, _ = fmt.Fprintln(b.out)
	}
}

func modelStatusCommand(c *common) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show whether the NER model is installed, and where",
		Long: `Show the NER model's state: installed, installing, partial or absent. It does not
load the NER model; 'redactkit doctor' does.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			installer, err := c.installer(model.Options{})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), installer.Status())
			}
			return printModel(cmd.OutOrStdout(), installer.Status())
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func printModel(w io.Writer, s model.Status) error {
	state := s.State
	switch {
	case !s.PlatformSupported:
		state += ": " + s.Reason
	case s.State == "installing":
		state += fmt.Sprintf(": %d of %d MB", s.DoneBytes/1e6, s.SizeBytes/1e6)
	case !s.Installed:
		state += fmt.Sprintf(": run `redactkit model install` to fetch %d MB", (s.SizeBytes-s.DoneBytes)/1e6)
	}
	name := "openai/privacy-filter at " + s.ModelRevision
	if s.OwnModel {
		name = "your own"
	}
	release := "ONNX Runtime " + s.RuntimeVersion
	if s.RuntimeVersion == "" {
		release = "your own"
	}
	_, err := fmt.Fprintf(w, "state    %s\nmodel    %s (%s)\nruntime  %s (%s)\n",
		state, s.ModelDir, name, s.Runtime, release)
	return err
}

func modelRemoveCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "remove",
		Short: "Delete the NER model, and keep ONNX Runtime",
		Long: `Delete the installed NER model, or a partial download. One of your own is left
alone. While the config has a ner rule and no NER model, every call is refused.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			installer, err := c.installer(model.Options{})
			if err != nil {
				return err
			}
			removed, err := installer.Remove()
			if removed {
				cmd.PrintErrln("The NER model is removed. A config with ai_pii or a ner rule refuses every call without it.")
			} else if err == nil {
				cmd.PrintErrln("No model is installed.")
			}
			return err
		}),
	}
}
