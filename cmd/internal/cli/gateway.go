package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/gateway"
	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
)

const defaultGateway = "127.0.0.1:8788"

func gatewayCommand(c *common) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "gateway --listen ADDR",
		Short: "Mask model API calls, for any client that can change its base URL",
		Long: `Serve OpenAI's, Anthropic's and AG-UI's routes. Each request is masked before it
goes to the provider, and by default the reply is restored. [gateway] in the
config names the providers, and the keys that it needs beyond loopback.

On SIGTERM it takes no new request, and gives those under way 30 seconds.

` + agents.GatewayHelp(),
		Example: `  redactkit gateway --listen 127.0.0.1:8788 --session chat-1
  OPENAI_BASE_URL=http://127.0.0.1:8788/v1 ANTHROPIC_BASE_URL=http://127.0.0.1:8788 ./my-agent`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return c.withRuntime(cmd, storing, func(live *home.Runtime) error {
				g, err := gateway.Open(ctx, live.Home(), live, gateway.Options{
					Owner:   c.OwnerID(),
					Session: c.NamedSession(),
					Scopes:  c.Scopes,
					Log:     cmd.ErrOrStderr(),
				})
				if err != nil {
					return err
				}
				err = serveGateway(ctx, g, address, cmd.ErrOrStderr())
				return errors.Join(err, g.Close())
			})
		}),
	}
	cmd.Flags().StringVar(&address, "listen", defaultGateway, "the `ADDR` to listen on")
	return cmd
}

func serveGateway(ctx context.Context, g *gateway.Gateway, address string, log io.Writer) error {
	listener, err := httpserve.Listen(address, g.HasKeys())
	if errors.Is(err, httpserve.ErrNotLoopback) {
		return errors.New("--listen on an address beyond loopback needs [[gateway.keys]] in the config")
	}
	if err != nil {
		return err
	}
	return httpserve.Drain(ctx, listener, g, 30*time.Second, log)
}
