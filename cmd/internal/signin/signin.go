// Package signin signs the proxy in to a remote MCP server with OAuth, and keeps the credential sealed in the home.
package signin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/redactkit/redactkit/internal/home"
)

// Options configures a [Transport].
type Options struct {
	Home home.Home
	// Each owner has a sign-in of their own to the server at URL.
	Owner, URL string
	// ClientID and ClientSecret are of a client that was registered by hand. Without them one is registered.
	ClientID, ClientSecret string
	// Redirect is the address on loopback to which the browser comes back. Without a port, a free one is used.
	Redirect url.URL
	// Scopes, if not nil, replace those that the server asks for.
	Scopes []string
	// HasOwnKey says that requests carry some other credential, so that a bare 401 is no call to sign in.
	HasOwnKey bool
	// Browse shows the person the page on which to sign in.
	Browse func(address string)
	Warn   func(message string)
}

// A Transport adds the access token to requests for one server. When the server asks for it, it renews the
// token or has the person sign in, and sends the request again.
type Transport struct {
	options Options
	path    string
	current atomic.Pointer[credential]
	// turn is held while the credential is replaced. failedAt is when signing in last failed.
	turn     chan struct{}
	failedAt time.Time
}

// New returns a Transport with the stored credential, if there is one.
func New(options Options) *Transport {
	t := &Transport{options: options, path: pathOf(options.Home, options.Owner, options.URL), turn: make(chan struct{}, 1)}
	t.current.Store(t.load())
	return t
}

// RoundTrip returns the server's refusal if signing in fails.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	used := t.current.Load()
	if used != nil && !used.Token.Valid() && used.Token.RefreshToken != "" {
		if renewed := t.replace(ctx, used, t.renew); renewed != nil {
			used = renewed
		}
	}
	resp, err := send(req, req.Body, used)
	for _, isInteractive := range []bool{false, true} {
		if err != nil || !t.asksForSignIn(resp) || req.GetBody == nil && req.Body != nil {
			break
		}
		var next *credential
		switch {
		case !isInteractive && resp.StatusCode == http.StatusUnauthorized:
			next = t.replace(ctx, used, t.renew)
		case isInteractive && req.Method != http.MethodDelete:
			next = t.replace(ctx, used, func(ctx context.Context, old *credential) (*credential, error) {
				return t.signInOnce(ctx, old, resp)
			})
		}
		if next != nil {
			_ = resp.Body.Close()
			used = next
			resp, err = sendAgain(req, used)
		}
	}
	return resp, err
}

func send(req *http.Request, body io.ReadCloser, with *credential) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Body = body
	if with != nil {
		req.Header.Set("Authorization", "Bearer "+with.Token.AccessToken)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil && with != nil && resp.StatusCode >= http.StatusBadRequest {
		hideToken(resp, with.Token.AccessToken)
	}
	return resp, err
}

// hideToken is for servers that quote the token that they turn down.
func hideToken(resp *http.Response, token string) {
	const hidden = "[credential]"
	start, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // the next reader meets any error again
	start = bytes.ReplaceAll(start, []byte(token), []byte(hidden))
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), resp.Body), resp.Body}
	for i, challenge := range resp.Header["Www-Authenticate"] {
		resp.Header["Www-Authenticate"][i] = strings.ReplaceAll(challenge, token, hidden)
	}
}

func sendAgain(req *http.Request, with *credential) (*http.Response, error) {
	if req.Body == nil {
		return send(req, nil, with)
	}
	body, err := req.GetBody()
	if err != nil {
		return nil, err
	}
	return send(req, body, with)
}

func (t *Transport) asksForSignIn(resp *http.Response) bool {
	if resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden {
		return false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	lacksScope := func(c oauthex.Challenge) bool { return c.Params["error"] == "insufficient_scope" }
	namesMetadata := func(c oauthex.Challenge) bool { return c.Params["resource_metadata"] != "" }
	if resp.StatusCode == http.StatusForbidden {
		return slices.ContainsFunc(challenges, lacksScope)
	}
	return slices.ContainsFunc(challenges, namesMetadata) || !t.options.HasOwnKey || t.current.Load() != nil
}

// replace puts another credential in the place of one that will not do, unless another request has done so
// meanwhile. It returns nil if there is none. The work goes on if the request is given up, since a refresh token
// can be used only once, and a person may be half way through signing in.
func (t *Transport) replace(
	ctx context.Context, old *credential, get func(context.Context, *credential) (*credential, error),
) *credential {
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	done := make(chan *credential, 1)
	go func() {
		defer func() { <-t.turn }()
		if current := t.current.Load(); current != old {
			done <- current
			return
		}
		next, err := get(context.WithoutCancel(ctx), old)
		if err != nil {
			t.options.Warn(err.Error())
			next = nil
		}
		if next != nil {
			t.current.Store(next)
		}
		done <- next
	}()
	select {
	case next := <-done:
		return next
	case <-ctx.Done():
		return nil
	}
}

// endpointTimeout bounds each request to the authorization server.
const endpointTimeout = 20 * time.Second

// renew returns the credential that another process has stored since, or else uses the refresh token.
func (t *Transport) renew(ctx context.Context, old *credential) (*credential, error) {
	if t.load() == nil {
		return nil, nil
	}
	next, err := t.update(ctx, func(stored *credential) (*credential, error) {
		isNewer := stored != nil && (old == nil || stored.Token.AccessToken != old.Token.AccessToken)
		if stored == nil || stored.Token.RefreshToken == "" || isNewer && stored.Token.Valid() {
			return stored, nil
		}
		return stored.refreshed(ctx)
	})
	if err != nil || next == nil || old != nil && next.Token.AccessToken == old.Token.AccessToken {
		return nil, err
	}
	return next, nil
}

// refreshed does not use [oauth2.Config.TokenSource], which cannot send the resource that MCP requires.
func (c credential) refreshed(ctx context.Context) (*credential, error) {
	request := clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, TokenURL: c.TokenURL, AuthStyle: c.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {c.Token.RefreshToken}, "resource": {c.Resource},
		},
	}
	client := &http.Client{
		Timeout:       endpointTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err != nil {
		return nil, fmt.Errorf("renewing the sign-in: %w", withoutBody(err))
	}
	token.RefreshToken = cmp.Or(token.RefreshToken, c.Token.RefreshToken)
	c.Token = token
	return &c, nil
}

// withoutBody leaves out the token endpoint's answer, which may quote what it was sent.
func withoutBody(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the authorization server answered HTTP %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return err
}
