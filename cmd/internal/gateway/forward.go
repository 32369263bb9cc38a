package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

const policyField = "redactionPolicyId"

// forwardOther passes on a request with no body, such as GET /v1/models.
func (c *call) forwardOther() error {
	name := "openai"
	if c.r.Header.Get("Anthropic-Version") != "" {
		name = "anthropic"
	}
	listsModels := c.r.Method == http.MethodGet && modelsPath.MatchString(c.r.URL.Path)
	switch {
	case c.r.ContentLength != 0 || c.r.Header.Get("Upgrade") != "":
		return refuse(http.StatusUnprocessableEntity, "REDACTION_UNSUPPORTED", "the gateway cannot inspect what is sent to this route, so the request was not sent")
	// Under the operator's credential, one tenant could read or delete what another has stored.
	case !strings.HasPrefix(c.r.URL.Path, "/v1/"), strings.HasPrefix(c.r.URL.Path, policiesPath), c.upstreams[name].key != "" && !listsModels:
		return refuse(http.StatusNotFound, "NOT_FOUND", "the gateway has no such route")
	}
	return c.forward(name)
}

var modelsPath = regexp.MustCompile(`^/v1/models(?:/[\w:@-][\w.:@-]*)?$`)

// policyID returns the policy to use, and the body without the field that names it.
func (c *call) policyID(body []byte) (id string, rest []byte, _ error) {
	named := c.r.Header.Values("X-Redaction-Policy")
	object, notObject := rawjson.Parse(body)
	if notObject != nil && len(body) > 0 {
		return "", nil, refuse(http.StatusUnprocessableEntity, "REDACTION_UNSUPPORTED", "the body must be a JSON object with distinct keys, and not compressed")
	}
	if value := object.Get(policyField); value != nil {
		if body = object.With(policyField, nil).Bytes(); string(value) != "null" {
			named = append(named, rawjson.Text(value))
		}
	}
	for _, id := range named {
		if strings.TrimSpace(id) == "" {
			return "", nil, policy.ErrUnknown
		} else if id != named[0] {
			return "", nil, refuse(http.StatusUnprocessableEntity, policy.ErrUnknown.Type, "X-Redaction-Policy and redactionPolicyId name different policies")
		}
	}
	return cmp.Or(append(named, c.defaultPolicy)...), body, nil
}

// masker returns the transport for a policy. A tenant's is read here, once, so a run keeps its version.
func (c *call) masker(ctx context.Context, id string) (context.Context, http.RoundTripper, error) {
	if id == "" {
		return ctx, c.transport, nil
	}
	t := &llmhttp.Transport{Base: c.transport, Scopes: c.Scopes, Label: llmhttp.JapaneseLabel}
	options := envelope.Request{Defaults: true}
	switch id {
	case policy.Reversible:
		t.Label, options.Defaults = nil, false
	case policy.StandardEN:
		t.Label = llmhttp.EnglishLabel
	case policy.Standard:
	default:
		v, err := c.store.Active(ctx, c.tenant, id)
		if err == nil && v.Business.NeedsModel() && c.model == nil {
			err = errors.New("an active policy needs [redaction.models.local]")
		}
		if err != nil {
			return nil, nil, err
		}
		options.Find, options.Category = v.Business.Finder(c.model), policy.Category
	}
	m, err := c.runtime.Manager(ctx)
	if err != nil {
		return nil, nil, err
	}
	switch session := cmp.Or(strings.TrimSpace(c.r.Header.Get("X-Redaction-Session")), c.Session); {
	case len(session) > 256 || !utf8.ValidString(session) || strings.ContainsFunc(session, unicode.IsControl):
		return nil, nil, refuse(http.StatusBadRequest, "INVALID_REQUEST", "X-Redaction-Session is up to 256 bytes of text")
	case session == "":
		t.Session = m.Transient(c.tenant)
	default:
		t.Session = m.Session(c.tenant, session)
	}
	return envelope.WithRequest(ctx, options), t, nil
}

// passes lists the headers that the providers' SDKs need. Any other could say who the user is.
var passes = regexp.MustCompile(`^(?:Accept|Content-Type|User-Agent|Authorization|X-Api-Key|Api-Key|Idempotency-Key|(?:Anthropic|Openai|X-Stainless)-.*)$`)

func (c *call) forward(name string) error {
	body, err := c.body(c.maxBody)
	if err != nil {
		return err
	}
	id, body, err := c.policyID(body)
	if err != nil {
		return err
	}
	ctx, transport, err := c.masker(c.r.Context(), id)
	if err != nil {
		return err
	}
	to, ok := c.upstreams[name]
	if !ok {
		return refuse(http.StatusNotFound, "NOT_FOUND", "the config has no [gateway.upstreams."+name+"]")
	}
	proxy := httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(to.url)
			p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding, p.Out.Trailer = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil, nil
			if len(body) == 0 {
				p.Out.Body = nil
			}
			for header := range p.Out.Header {
				isCredential := header == "Authorization" || strings.HasSuffix(header, "Api-Key") || header == "Openai-Organization" || header == "Openai-Project"
				if !passes.MatchString(header) || isCredential && to.key != "" {
					p.Out.Header.Del(header)
				}
			}
			if to.key != "" && name == "anthropic" {
				p.Out.Header.Set("X-Api-Key", to.key)
			} else if to.key != "" {
				p.Out.Header.Set("Authorization", "Bearer "+to.key)
			}
		},
		ModifyResponse: func(resp *http.Response) error {
			if resp.Header.Del("Set-Cookie"); resp.StatusCode/100 == 3 { // the client would send its unmasked request there
				return errors.New("a redirect")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			fail(w, refuse(http.StatusBadGateway, "UPSTREAM_ERROR", "the provider cannot be reached, broke off, or answered with a redirect"))
		},
	}
	proxy.ServeHTTP(c.w, c.r.WithContext(ctx))
	return nil
}
