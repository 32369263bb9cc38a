package cli

import (
	"crypto/rand"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/admin"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/child"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/ner/model"
)

func serveCommand(c *common) *cobra.Command {
	var address string
	var options admin.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard and the admin API",
		Long: `Serve the dashboard, and JSON-RPC 2.0 at POST /rpc. Every call needs the admin
token: $REDACTKIT_ADMIN_TOKEN, or else one that is made and shown once. It starts
even if the config is broken, so that the config can be mended from the page.`,
		Example: `  redactkit serve
  redactkit serve --listen 127.0.0.1:9000 --allow-host redact.example.com`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8484", "the `ADDR` to listen on; with no host, loopback")
	cmd.Flags().StringSliceVar(&options.Hosts, "allow-host", nil,
		"a host `NAME` to answer to, beside localhost and the address itself; repeatable")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, _ []string) error {
		h, err := c.editedHome()
		if err != nil {
			return err
		}
		listener, err := httpserve.Listen(address, false)
		if errors.Is(err, httpserve.ErrNotLoopback) {
			clikit.Warn(cmd, "this is plain HTTP beyond loopback; "+
				"put TLS in front of it, or the token can be read on the way")
			listener, err = httpserve.Listen(address, true)
		}
		if err != nil {
			return err
		}
		child.HideSelf()
		options.Token = clikit.Env("REDACTKIT_ADMIN_TOKEN")
		if options.Token == "" {
			options.Token = rand.Text()
			cmd.PrintErrln("admin token:", options.Token)
		}
		options.Model = model.Options{Endpoint: clikit.Env("HF_ENDPOINT")}
		options.Stderr = cmd.ErrOrStderr()
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		server := admin.New(ctx, h, options)
		return httpserve.Serve(ctx, listener, server, server, cmd.ErrOrStderr())
	})
	return cmd
}
