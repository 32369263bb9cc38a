package cli

import (
	"crypto/rand"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/admin"
	"github.com/redactkit/redactkit/cmd/internal/home"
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
		Example: "  redactkit serve\n  redactkit serve --listen 127.0.0.1:9000 --allow-host redact.example.com",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8484", "the `ADDR` to listen on; with no host, loopback")
	cmd.Flags().StringSliceVar(&options.Hosts, "allow-host", nil, "a host `NAME` to answer to, beside localhost and the address itself; repeatable")
	cmd.RunE = work(func(cmd *cobra.Command, _ []string) error {
		h, err := c.editedHome()
		if err != nil {
			return err
		}
		listener, err := httpserve.Listen(address, false)
		if errors.Is(err, httpserve.ErrNotLoopback) {
			cmd.PrintErrln("redactkit: this is plain HTTP beyond loopback; put TLS in front of it, or the token can be read on the way")
			listener, err = httpserve.Listen(address, true)
		}
		if err != nil {
			return err
		}
		child.HideSelf()
		if options.Token = setting("", "REDACTKIT_ADMIN_TOKEN"); options.Token == "" {
			options.Token = rand.Text()
			cmd.PrintErrln("admin token:", options.Token)
		}
		options.Model, options.Stderr = model.Options{Endpoint: setting("", "HF_ENDPOINT")}, cmd.ErrOrStderr()
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		server := admin.New(ctx, h, options)
		return httpserve.Serve(ctx, listener, server, server, cmd.ErrOrStderr())
	})
	return cmd
}

// editedHome refuses --profile, under which the rules that are checked would not be those that are saved.
func (c *common) editedHome() (home.Home, error) {
	if c.profiles != nil {
		return home.Home{}, usagef("this command works on the config's own profiles, so it takes no --profile")
	}
	h, err := c.home()
	if err == nil && h.Config != "" {
		_, err = os.Stat(h.Config)
	}
	return h, err
}
