package cli

import (
	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/launch"
)

func runCommand(c *common) *cobra.Command {
	var allowImages bool
	cmd := &cobra.Command{
		Use:   "run [--allow-images] -- CMD [ARG...]",
		Short: "Run a coding agent so that its LLM's provider gets no real value",
		Long: `Run ` + agents.RunnableNames() + ` behind a gateway of its own. The
LLM sees tokens in place of secrets and personal data, and the agent's file and
shell tools get the real values back. It needs no config, uses your own login, and
changes none of the agent's files. Any other program gets ANTHROPIC_BASE_URL,
OPENAI_BASE_URL and GOOGLE_GEMINI_BASE_URL.

The session is the project folder's, unless --session names one. The exit code is
the command's. This is no sandbox: an agent with a shell can still send a file elsewhere.`,
		Example: `  redactkit run -- claude
  redactkit run -- codex exec "rotate the database password in .env"`,
		DisableFlagsInUseLine: true,
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return clikit.Usagef("give a command after --, as in: redactkit run -- claude")
			}
			h, err := c.Home()
			if err != nil {
				return err
			}
			exit, err := launch.Run(cmd.Context(), launch.Options{
				Home:        h,
				Args:        args,
				Owner:       c.OwnerID(),
				Session:     c.NamedSession(),
				Scopes:      c.Scopes,
				AllowImages: allowImages,
				Stderr:      cmd.ErrOrStderr(),
			})
			if err == nil {
				exit.Repeat()
			}
			return err
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&allowImages, "allow-images", false, "send images to the LLM, though they cannot be inspected")
	return cmd
}
