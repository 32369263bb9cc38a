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
	"github.com/redactkit/redactkit/cmd/internal/localtool"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
)

const defaultGateway = "127.0.0.1:8788"

func gatewayCommand(c *common) *cobra.Command {
	var address string
	var localTools bool
	cmd := &cobra.Command{
		Use:   "gateway --listen ADDR",
		Short: "Mask calls to an LLM's API, for any client that can change its base URL",
		Long: `Serve the APIs of OpenAI, Anthropic, Azure, Gemini, Vertex, Bedrock, Ollama and
AG-UI. Each request is masked before it goes to the provider, and by default the
reply is restored. [gateway] in the config names the providers, and the keys that
it needs beyond loopback. In a named session, earlier turns are sent as they were
before, so the provider's prompt cache holds.

On SIGTERM it takes no new request, and gives those under way 30 seconds.

` + agents.GatewayHelp(),
		Example: `  redactkit gateway --listen 127.0.0.1:8788 --session chat-1
  OPENAI_BASE_URL=http://127.0.0.1:8788/v1 ANTHROPIC_BASE_URL=http://127.0.0.1:8788 ./my-agent`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			h, err := c.Home()
			if err != nil {
				return err
			}
			if localTools {
				h.WriteBack = localtool.BuiltInServer
			}
			live, err := h.Open(ctx, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			g, err := c.openGateway(cmd, live, localTools)
			if err != nil {
				return errors.Join(err, live.Close())
			}
			err = serveGateway(ctx, g, address, cmd.ErrOrStderr())
			return errors.Join(err, g.Close(), live.Close())
		}),
	}
	cmd.Flags().StringVar(&address, "listen", defaultGateway, "the `ADDR` to listen on")
	cmd.Flags().BoolVar(&localTools, "local-tools", false,
		"give coding agents' own file and shell tools real values, as 'redactkit run' does")
	return cmd
}

func (c *common) openGateway(cmd *cobra.Command, live *home.Runtime, localTools bool) (*gateway.Gateway, error) {
	options := gateway.Options{Owner: c.OwnerID(), Session: c.NamedSession(), Scopes: c.Scopes, Log: cmd.ErrOrStderr()}
	if localTools {
		tools, err := localtool.Open(cmd.Context(), live, localtool.Options{})
		if err != nil {
			return nil, err
		}
		options.Tune = tools.Tune
		options.Session = c.SessionID() // an escaped value must still be known in the next request
	}
	return gateway.Open(cmd.Context(), live.Home(), live, options)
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
