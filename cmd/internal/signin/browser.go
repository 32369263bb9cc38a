package signin

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/redactkit/redactkit/internal/httpserve"
)

const (
	// personTimeout is how long the person has to sign in.
	personTimeout = 5 * time.Minute
	// quietTime keeps the requests that queued behind a failed sign-in from each opening a page.
	quietTime = 30 * time.Second
)

// signInOnce is for a request that was refused. The caller has the turn.
func (t *Transport) signInOnce(ctx context.Context, old *credential, refusal *http.Response) (*credential, error) {
	if time.Since(t.failedAt) < quietTime {
		return nil, nil
	}
	next, err := t.signIn(ctx, old, refusal.StatusCode, refusal.Header)
	if err != nil {
		t.failedAt = time.Now()
	}
	return next, err
}

// SignIn has the person sign in now, whatever is stored. Header is sent with the request that finds out how.
func (t *Transport) SignIn(ctx context.Context, header http.Header) error {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.options.URL, strings.NewReader(ping))
	if err != nil {
		return errors.New("the server's URL is not valid")
	}
	maps.Copy(req.Header, header)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("reaching the server: %w", err)
	}
	_ = resp.Body.Close()
	_, err = t.signIn(ctx, t.current.Load(), http.StatusUnauthorized, resp.Header)
	return err
}

// signIn runs the authorization code flow, and stores its outcome.
func (t *Transport) signIn(ctx context.Context, old *credential, status int, header http.Header) (*credential, error) {
	ctx, cancel := context.WithTimeout(ctx, personTimeout)
	defer cancel()
	listener, redirect, err := listenAt(t.options.Redirect)
	if err != nil {
		return nil, fmt.Errorf("signing in: %w", err)
	}
	defer func() { _ = listener.Close() }()

	next := &credential{Version: credentialVersion}
	config := t.flowConfig(redirect.String(), old)
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		page, err := url.Parse(args.URL)
		if err != nil || page.Scheme != "https" && page.Scheme != "http" {
			return nil, errors.New("the server's sign-in page is not a web address")
		}
		next.Resource = page.Query().Get("resource")
		t.options.Browse(args.URL)
		return awaitCallback(ctx, listener, cmp.Or(redirect.Path, "/"), page.Query().Get("state"))
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		next.ClientID = client.ClientID
		next.ClientSecret = client.ClientSecret
		next.TokenURL = client.Endpoint.TokenURL
		next.AuthStyle = client.Endpoint.AuthStyle
		next.Scopes = client.Scopes
		next.Token = token
		return oauth2.StaticTokenSource(token), nil
	}
	if err := t.authorize(ctx, config, &http.Response{StatusCode: status, Header: header, Body: http.NoBody}); err != nil {
		return nil, fmt.Errorf("signing in with OAuth: %w", withoutBody(err))
	}
	if next.Token == nil {
		return nil, errors.New("signing in with OAuth gave no token")
	}
	return t.update(ctx, func(*credential) (*credential, error) { return next, nil })
}

// listenAt listens at a redirect address, and returns it with the port that it got.
func listenAt(redirect url.URL) (net.Listener, *url.URL, error) {
	listener, err := httpserve.Listen(net.JoinHostPort(redirect.Hostname(), cmp.Or(redirect.Port(), "0")), false)
	if err != nil {
		return nil, nil, err
	}
	redirect.Host = net.JoinHostPort(redirect.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	return listener, &redirect, nil
}

func (t *Transport) authorize(ctx context.Context, config *auth.AuthorizationCodeHandlerConfig, refusal *http.Response) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.options.URL, nil)
	if err != nil {
		return errors.New("the server's URL is not valid")
	}
	// The authorization server and the browser are told this address, and either part may hold a key.
	req.URL.User = nil
	req.URL.RawQuery = ""
	return handler.Authorize(ctx, req, refusal)
}

func (t *Transport) flowConfig(redirectURL string, old *credential) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           redirectURL,
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
		Client:                &http.Client{Timeout: endpointTimeout},
		ScopeFilter: func(asked []string) []string {
			if t.options.Scopes != nil {
				return t.options.Scopes
			}
			if old != nil { // asking for one more scope must not give up the others
				asked = slices.Concat(asked, old.Scopes)
			}
			return slices.Compact(slices.Sorted(slices.Values(asked)))
		},
	}
	if t.options.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName:              "redactkit mcp-proxy",
				RedirectURIs:            []string{redirectURL},
				GrantTypes:              []string{"authorization_code", "refresh_token"},
				ResponseTypes:           []string{"code"},
				TokenEndpointAuthMethod: "none",
			},
		}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: t.options.ClientID}
	if t.options.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: t.options.ClientSecret}
	}
	return config
}

// awaitCallback waits for the browser to come back with the state that it was given.
func awaitCallback(ctx context.Context, listener net.Listener, path, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: endpointTimeout}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != path || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			http.NotFound(w, r)
			return
		}
		text := "redactkit has what it needs to sign in. You can close this page."
		if query.Get("code") == "" {
			text = "The sign-in was refused. You can close this page."
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, text)
		select {
		case answers <- query:
		default: // the page was loaded twice
		}
	})
	go func() { _ = server.Serve(listener) }() // it ends with the shutdown
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(grace)
		_ = server.Close()
	}()
	select {
	case <-ctx.Done():
		return nil, errors.New("nobody signed in within five minutes")
	case query := <-answers:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the authorization server refused: %.40q", query.Get("error"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
	}
}

// OpenBrowser starts the program in $BROWSER, or else the system's browser, on a web address.
func OpenBrowser(address string) error {
	command := []string{"xdg-open"}
	switch named := strings.Fields(os.Getenv("BROWSER")); {
	case len(named) > 0:
		command = named
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	cmd := exec.Command(command[0], append(command[1:], address)...)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
