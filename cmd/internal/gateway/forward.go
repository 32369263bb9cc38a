package gateway

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/llmproxy"
)

var (
	errNoRoute  = refuse(http.StatusNotFound, "NOT_FOUND", "the gateway has no such route")
	errUpstream = refuse(http.StatusBadGateway, "UPSTREAM_ERROR",
		"the provider cannot be reached, broke off, "+
			"was silent for gateway.upstream_timeout_seconds, or answered with a redirect")
)

// forward masks a request, sends it to its upstream, and restores the reply.
func (c *call) forward() error {
	if err := c.checkRoute(); err != nil {
		return err
	}
	body, err := c.body(c.maxBody)
	if err != nil {
		return err
	}
	options, body, err := c.masking(body)
	if err != nil {
		return err
	}
	to := c.upstreamFor(c.endpoint.Dialect)
	if to == nil {
		return refuse(http.StatusNotFound, "NOT_FOUND", "the config has no [gateway.upstreams."+c.endpoint.Name+"]")
	}
	sign, err := to.signer(c.r.Header)
	if err != nil {
		return err
	}
	isOperators := to.key != "" || sign != nil
	if isOperators {
		if err := c.checkAccess(); err != nil {
			return err
		}
	}
	proxy := httputil.ReverseProxy{
		Transport:     c.sender(options, to, sign),
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = to.address(p.Out.URL, c.endpoint)
			p.Out.Host = ""
			llmproxy.SetBody(p.Out, body)
			to.prepare(p.Out, c.endpoint, isOperators)
		},
		ModifyResponse: func(resp *http.Response) error { return c.checkResponse(resp, isOperators) },
		ErrorHandler:   func(http.ResponseWriter, *http.Request, error) { c.fail(errUpstream) },
	}
	proxy.ServeHTTP(c.w, c.r)
	return nil
}

// checkRoute refuses what no upstream may be sent, whatever the policy.
func (c *call) checkRoute() error {
	path := c.r.URL.Path
	isKnown := c.endpoint.Path != "" || c.endpoint.IsCatalog
	switch {
	case c.r.Header.Get("Upgrade") != "":
		status := http.StatusUnprocessableEntity
		if strings.HasSuffix(path, "/responses") {
			status = http.StatusUpgradeRequired // at which Codex turns to HTTP at once
		}
		return refuse(status, dialect.TypeUnsupported, "a WebSocket cannot be inspected; use HTTP")
	case c.r.ContentLength != 0 && c.endpoint.Request == nil:
		return refuse(http.StatusUnprocessableEntity, dialect.TypeUnsupported, llmproxy.ErrUnknownRoute.Error())
	case hasDotSegment(c.r.URL), strings.HasPrefix(path, policiesPath), !isKnown && !strings.HasPrefix(path, "/v1/"):
		return errNoRoute
	}
	return nil
}

// hasDotSegment finds an escaped "..", by which a route's variable could lead to another route.
func hasDotSegment(address *url.URL) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(address.Path, `\`, "/"), "/"), "..")
}

// checkAccess is for a request under the operator's credential, with which one tenant
// could read or delete what another has stored.
func (c *call) checkAccess() error {
	id := c.endpoint.StoredID()
	switch isRead := c.r.Method == http.MethodGet || c.r.Method == http.MethodHead; {
	case c.Private, c.endpoint.IsCatalog && isRead, c.endpoint.Request != nil && id == "":
		return nil
	case id == "":
		return errNoRoute
	}
	isOwner, err := c.stored.belongsTo(c.r.Context(), id, c.tenant)
	if err == nil && !isOwner {
		return refuse(http.StatusNotFound, "NOT_FOUND", "the tenant has stored nothing under that id")
	}
	return err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// sender returns what sends the request on. With no options it is not masked.
func (c *call) sender(options *llmproxy.Options, to *upstream, sign func(*http.Request) error) roundTripper {
	transport := limitSilence(c.transport, c.upstreamTimeout)
	if options == nil {
		return func(r *http.Request) (*http.Response, error) {
			if sign != nil {
				if err := sign(r); err != nil {
					return nil, err
				}
			}
			return transport(r)
		}
	}
	options.Base = transport
	options.Sign = sign
	options.Allow = slices.Clip(to.allow)
	options.Instructions = to.instructions
	if c.Tune != nil {
		c.Tune(options, c.sessionID())
	}
	return func(r *http.Request) (*http.Response, error) { return options.Do(r, c.endpoint) }
}

func (c *call) checkResponse(resp *http.Response, isOperators bool) error {
	resp.Header.Del("Set-Cookie")
	if resp.StatusCode/100 == 3 {
		return errors.New("a redirect, to which the client would send its unmasked request")
	}
	if isOperators && !c.Private && c.endpoint.Stores && resp.StatusCode == http.StatusOK {
		resp.Body = &idWatcher{ReadCloser: resp.Body, found: func(id string) {
			if err := c.stored.add(c.r.Context(), id, c.tenant); err != nil {
				c.logger.Error("a stored response will not be found again", "error", err)
			}
		}}
	}
	return nil
}
