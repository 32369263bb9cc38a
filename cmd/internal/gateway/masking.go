package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// masking returns how a request is masked, or nil if it passes as it is, and the
// body without the member that names the policy.
func (c *call) masking(body []byte) (*llmproxy.Options, []byte, error) {
	name, body, err := c.policyName(body)
	if err != nil || name == "" {
		return nil, body, err
	}
	options := &llmproxy.Options{Scopes: c.Scopes, Logger: c.logger, Label: llmhttp.JapaneseLabel}
	rules := redact.CallOptions{Defaults: true}
	switch name {
	case policy.Reversible:
		options.Label = nil
		rules.Defaults = false
	case policy.StandardEN:
		options.Label = llmhttp.EnglishLabel
	case policy.Standard:
	default:
		detector, err := c.tenantDetector(name)
		if err != nil {
			return nil, nil, err
		}
		rules.Detectors = []redact.Detector{detector}
	}
	session, err := c.session()
	if err != nil {
		return nil, nil, err
	}
	options.Session = session.With(rules)
	return options, body, nil
}

func (c *call) policyName(body []byte) (name string, rest []byte, _ error) {
	named := c.r.Header.Values("X-Redaction-Policy")
	// Masking would refuse a body that is not an object, so only one that may name a policy is parsed here.
	mayNameOne := bytes.Contains(body, []byte(dialect.PolicyField)) || hasEscapedLetter(body)
	if mayNameOne || len(body) > 0 && c.defaultPolicy == "" {
		object, err := rawjson.Parse(body)
		if err != nil {
			return "", nil, refuse(http.StatusUnprocessableEntity, dialect.TypeUnsupported,
				"the body must be a JSON object with distinct keys")
		}
		if value := object.Get(dialect.PolicyField); value != nil {
			body = object.With(dialect.PolicyField, nil).Bytes()
			if string(value) != "null" {
				named = append(named, rawjson.Text(value))
			}
		}
	}
	for _, name := range named {
		switch {
		case strings.TrimSpace(name) == "":
			return "", nil, policy.ErrUnknown
		case name != named[0]:
			return "", nil, refuse(http.StatusUnprocessableEntity, policy.ErrUnknown.Code,
				"X-Redaction-Policy and redactionPolicyId name different policies")
		}
	}
	if len(named) == 0 {
		return c.defaultPolicy, body, nil
	}
	return named[0], body, nil
}

// hasEscapedLetter reports whether JSON spells any ASCII letter as \u00XX.
func hasEscapedLetter(json []byte) bool {
	for {
		var found bool
		if _, json, found = bytes.Cut(json, []byte(`\u00`)); !found || len(json) == 0 {
			return false
		}
		if json[0] >= '4' && json[0] <= '7' {
			return true
		}
	}
}

// tenantDetector reads a policy's active version once, so that a request keeps the version that it began with.
func (c *call) tenantDetector(name string) (redact.Detector, error) {
	if c.policies == nil {
		return nil, policy.ErrUnknown
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), queryTimeout)
	defer cancel()
	version, err := c.policies.Active(ctx, c.tenant, name)
	if err != nil {
		return nil, err
	}
	if version.Business.NeedsLLM() && c.localLLM == nil {
		return nil, errors.New("an active policy needs [redaction.models.local]")
	}
	return version.Detector(c.localLLM), nil
}

func (c *call) sessionID() string {
	return cmp.Or(strings.TrimSpace(c.r.Header.Get("X-Redaction-Session")), c.Session)
}

func (c *call) session() (*redact.Session, error) {
	manager, err := c.runtime.Manager(c.r.Context())
	if err != nil {
		return nil, err
	}
	switch id := c.sessionID(); {
	case len(id) > 256 || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl):
		return nil, refuse(http.StatusBadRequest, "INVALID_REQUEST", "X-Redaction-Session is up to 256 bytes of text")
	case id == "":
		return manager.Transient(c.tenant), nil
	default:
		return manager.Session(c.tenant, id), nil
	}
}
