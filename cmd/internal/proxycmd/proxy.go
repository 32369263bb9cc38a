// Package proxycmd is the mcp-proxy command. It stands apart from package cli so
// that the proxy links no gateway or dashboard.
package proxycmd

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/internal/child"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/internal/version"
	"github.com/redactkit/redactkit/mcpwire"
)

type proxyFlags struct {
	clikit.Flags
	upstreamFlags
	oauth          oauthFlags
	server, listen string
	writeBack      bool
}

// Command returns the mcp-proxy command.
func Command() *cobra.Command {
	f := &proxyFlags{}
	cmd := &cobra.Command{
		Use:   "mcp-proxy --server NAME (-- CMD [ARG...] | --url URL)",
		Short: "Mask everything that an MCP server sends",
		Long: `mcp-proxy stands between an MCP client and a server. Each secret and piece of
personal data that the server sends becomes a token, such as
<REDACT:EMAIL:507baec521ae1373>, and 'redactkit restore' gives the values back.
A tool gets real values only with --write-back, or if the config's
[redaction.tool_egress."NAME.tool"] allows it.

It needs no config. Edits to $REDACTKIT_HOME/config.toml (default ~/.redactkit)
apply to the next call. CMD inherits the environment, less REDACTKIT_* and
the variables that the config refers to, plus the JSON object in
$REDACTKIT_MCP_PROXY_ENV.

A server at --url that asks for OAuth gets it: the proxy opens a browser once,
and keeps the credential sealed in the home. --login does that ahead of time.

If the config has a [delegation] table, a call that gives work to another agent is
checked against the org chart, as --agent, whose id $REDACTKIT_AGENT_TOKEN proves.`,
		Example: `  mcp-proxy --server files -- npx -y @modelcontextprotocol/server-filesystem ~/data
  mcp-proxy --server crm --url https://crm.example/mcp --header Authorization=secret://env/CRM_AUTH
  mcp-proxy --server crm --url https://crm.example/mcp --login
  mcp-proxy --server crm --listen 127.0.0.1:8080 -- ./crm-server`,
		Version:               version.String(),
		Args:                  cobra.ArbitraryArgs,
		DisableFlagsInUseLine: true,
		RunE:                  clikit.Work(f.run),
	}
	f.Register(cmd)
	f.register(cmd)
	f.oauth.register(cmd)
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&f.server, "server", "", "the server's `NAME`, by which rules know its tools as NAME.tool")
	cmd.Flags().StringVar(&f.listen, "listen", "",
		"serve Streamable HTTP at /mcp on `ADDR`; beyond loopback it needs $REDACTKIT_PROXY_TOKEN")
	cmd.Flags().BoolVar(&f.writeBack, "write-back", false,
		"let this server's tools receive real values, unless tool_egress says otherwise for them")
	cmd.Flags().String(agents.NoteFlag, "", "a `NOTE` by which 'redactkit unwrap' puts the entry back; the proxy ignores it")
	cmd.Flags().StringArray(agents.PassedFlag, nil, "a `VARIABLE` that 'redactkit wrap' added; the proxy ignores it")
	return cmd
}

var serverName = regexp.MustCompile(`^[^*\x00-\x1f]{1,128}$`)

func (f *proxyFlags) run(cmd *cobra.Command, args []string) error {
	if f.server == "" {
		return clikit.Usagef("name the server and say how to start it, as in: mcp-proxy --server crm -- ./crm-server")
	}
	if !serverName.MatchString(f.server) {
		return clikit.Usagef("--server needs a name of up to 128 characters, without * in it")
	}
	h, err := f.Home()
	if err != nil {
		return err
	}
	if f.writeBack {
		h.WriteBack = f.server
	}
	upstream, err := f.upstream(h, args)
	if err != nil {
		return err
	}
	child.HideSelf()
	upstream, isDone, err := f.withSignIn(cmd, h, upstream)
	if isDone || err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that leaves mid-write must not kill us before we have stopped the child.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	live, err := h.Open(ctx, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	err = f.serve(ctx, cmd, live, upstream)
	return errors.Join(err, live.Close())
}

func (f *proxyFlags) serve(
	ctx context.Context, cmd *cobra.Command, live *home.Runtime, upstream mcpwire.Upstream,
) error {
	guard, err := f.Guard(cmd, live, org.ForCalls(live))
	if err != nil {
		return err
	}
	guard.Server = f.server
	if f.listen == "" {
		if err := clikit.Roster().AddServer(f.server); err != nil {
			return err
		}
		return guard.ServeStdio(ctx, upstream, cmd.InOrStdin(), cmd.OutOrStdout())
	}

	token := clikit.Env("REDACTKIT_PROXY_TOKEN")
	listener, err := httpserve.Listen(f.listen, token != "")
	if errors.Is(err, httpserve.ErrNotLoopback) {
		return errors.New("--listen on an address beyond loopback needs a bearer token in REDACTKIT_PROXY_TOKEN")
	}
	if err != nil {
		return err
	}
	guard.Session = f.NamedSession() // without one, each connection gets its own
	handler := guard.Handler(upstream, token)
	mux := http.NewServeMux()
	mux.Handle("/mcp", handler)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if live.Health(r.Context()) != nil { // anyone may ask, so the cause is not given
			http.Error(w, "redaction is unavailable: run 'redactkit doctor'", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return httpserve.Serve(ctx, listener, mux, handler, cmd.ErrOrStderr())
}
