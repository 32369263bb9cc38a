package proxycmd

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/signin"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/mcpwire"
)

// oauthFlags say how mcp-proxy signs in to a server that asks for it.
type oauthFlags struct {
	login, logout, noBrowser bool
	clientID, clientSecret   string
	redirect                 string
	port                     int
	scopes                   []string
}

func (f *oauthFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.login, "login", false, "sign in to --url with OAuth now, store the credential, and exit")
	flags.BoolVar(&f.logout, "logout", false, "delete the stored OAuth credential for --url, and exit")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the address of the sign-in page")
	flags.StringVar(&f.clientID, "oauth-client-id", "", "the `ID` of an OAuth client that you registered yourself")
	flags.StringVar(&f.clientSecret, "oauth-client-secret", "", "that client's secret, as a secret:// `REFERENCE`")
	flags.IntVar(&f.port, "oauth-port", 0, "the `PORT` in the redirect address, http://127.0.0.1:PORT/callback")
	flags.StringVar(&f.redirect, "oauth-redirect", "", "another redirect address: an http `URL` on loopback")
	cmd.MarkFlagsMutuallyExclusive("oauth-port", "oauth-redirect")
	flags.StringSliceVar(&f.scopes, "oauth-scope", nil, "a `SCOPE` to ask for in place of the server's; repeatable")
}

// withSignIn gives a remote server the transport that signs in. It reports true if the flags asked for no more
// than signing in or out.
func (f *proxyFlags) withSignIn(cmd *cobra.Command, h home.Home, upstream mcpwire.Upstream) (mcpwire.Upstream, bool, error) {
	remote, isRemote := upstream.(mcpwire.Remote)
	if !isRemote || remote.Header.Get("Authorization") != "" {
		if f.oauth.login || f.oauth.logout || f.oauth.clientID != "" {
			return nil, false, clikit.Usagef("signing in with OAuth needs --url, and no --bearer or Authorization header")
		}
		return upstream, false, nil
	}
	transport, err := f.oauthTransport(cmd, h, remote)
	if err != nil {
		return nil, false, err
	}
	switch {
	case f.oauth.logout:
		wasStored, err := transport.SignOut()
		if err == nil && !wasStored {
			clikit.Warn(cmd, "there was no sign-in to "+f.server)
		}
		return nil, true, err
	case f.oauth.login:
		err := transport.SignIn(cmd.Context(), remote.Header)
		if err == nil {
			clikit.Warn(cmd, "signed in to "+f.server)
		}
		return nil, true, err
	}
	remote.Client = &http.Client{Transport: transport}
	return remote, false, nil
}

func (f *proxyFlags) oauthTransport(cmd *cobra.Command, h home.Home, remote mcpwire.Remote) (*signin.Transport, error) {
	address := cmp.Or(f.oauth.redirect, fmt.Sprintf("http://127.0.0.1:%d/callback", f.oauth.port))
	redirect, ok := httpserve.ParseLoopbackURL(address)
	if !ok {
		return nil, clikit.Usagef("the redirect address must be on loopback, such as http://localhost:8080/callback")
	}
	options := signin.Options{
		Home:      h,
		Owner:     f.OwnerID(),
		URL:       remote.URL,
		ClientID:  f.oauth.clientID,
		Redirect:  *redirect,
		Scopes:    f.oauth.scopes,
		HasOwnKey: len(remote.Header) > 0,
		Warn:      func(message string) { clikit.Warn(cmd, f.server+": "+message) },
	}
	options.Browse = func(address string) {
		options.Warn("to sign in, open " + address)
		if !f.oauth.noBrowser {
			_ = signin.OpenBrowser(address) // the person has the address
		}
	}
	if f.oauth.clientSecret != "" {
		secret, err := home.ResolveSecret(f.oauth.clientSecret)
		if err != nil {
			return nil, fmt.Errorf("--oauth-client-secret: %w", err)
		}
		options.ClientSecret = secret
	}
	return signin.New(options), nil
}
