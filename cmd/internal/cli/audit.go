package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
)

type auditFilter struct {
	events                []string
	owner, session, agent string
}

func auditCommand(c *common) *cobra.Command {
	var events []string
	var tail int
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Print the audit log",
		Long: `Print the audit log as JSON Lines, oldest first, rotated files included. It has
no value in it, only what was masked, shown or refused. --owner,
--session and --agent select lines when they are given as flags.`,
		Example: "  redactkit audit --tail 20\n  redactkit audit --event egress_deny --event restore_denied",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringSliceVar(&events, "event", nil, "only lines of this `EVENT`, such as redact, restore_ok or egress_deny; repeatable")
	cmd.Flags().IntVar(&tail, "tail", 0, "only the last `N` lines")
	cmd.RunE = work(func(cmd *cobra.Command, _ []string) error {
		h, err := c.home()
		if err != nil {
			return err
		}
		cfg, err := h.LoadConfig()
		if err != nil {
			return err
		}
		if cfg.Audit == "stderr" {
			return errors.New(`redaction.audit is "stderr", so there is no file to read`)
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		var last []string
		filter := auditFilter{events, c.owner, c.session, c.agent}
		for _, path := range auditFiles(h.AuditPath(cfg.Audit)) {
			err := filter.read(path, cmd.ErrOrStderr(), func(line string) {
				if tail <= 0 {
					_, _ = out.WriteString(line) // Flush reports a failed write
				} else if last = append(last, line); len(last) > tail {
					last = last[1:]
				}
			})
			if err != nil {
				return err
			}
		}
		for _, line := range last {
			_, _ = out.WriteString(line)
		}
		return out.Flush()
	})
	return cmd
}

// auditFiles lists a log's files, oldest first.
func auditFiles(path string) []string {
	files := []string{path}
	for n := 1; ; n++ {
		older := fmt.Sprintf("%s.%d", path, n)
		if _, err := os.Stat(older); err != nil {
			slices.Reverse(files)
			return files
		}
		files = append(files, older)
	}
}

func (f auditFilter) read(path string, stderr io.Writer, keep func(line string)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxFileBytes)
	for n := 1; lines.Scan(); n++ {
		var line struct {
			Event, Owner string
			Session      string `json:"session_id"`
			Agent        string `json:"agent_id"`
		}
		fits := func(want, got string) bool { return want == "" || want == got }
		switch {
		case len(lines.Bytes()) == 0:
		case json.Unmarshal(lines.Bytes(), &line) != nil:
			_, _ = fmt.Fprintf(stderr, "redactkit: %s:%d is damaged, and was skipped\n", path, n)
		case (f.events == nil || slices.Contains(f.events, line.Event)) && fits(f.owner, line.Owner) && fits(f.session, line.Session) && fits(f.agent, line.Agent):
			keep(lines.Text() + "\n")
		}
	}
	return lines.Err()
}
