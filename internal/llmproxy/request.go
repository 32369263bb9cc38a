package llmproxy

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

var (
	errBodyTooLarge = safeerr.Newf(redact.ErrTooLarge, "the body is larger than 64 MiB")
	errNoSession    = safeerr.New("the transport has no session")
	errSignedEarly  = safeerr.Newf(redact.ErrInvalidInput, "the request has an AWS signature, which masking breaks; "+
		"set Transport.Sign from package awssign, or use a Bedrock API key")

	// ErrUnknownRoute refuses a body that is sent to a path that no dialect has.
	ErrUnknownRoute = safeerr.Newf(redact.ErrInvalidInput, "no API that we know takes a body at this path, so the "+
		"request was not sent; check the client's base URL for a missing or doubled part, such as /v1")
)

func unsupported(what string) error { return &shape.Unsupported{What: what} }

func (x *exchange) readRequest() error {
	req := x.request
	var err error
	x.body, err = readBody(req.Body, req.ContentLength)
	switch {
	case err != nil:
		return err
	case x.Session == nil:
		return errNoSession
	case req.Header.Get("Upgrade") != "" || req.Method == http.MethodConnect:
		return unsupported("a WebSocket")
	case len(x.body) == 0:
		return nil
	case x.endpoint.Request == nil:
		return ErrUnknownRoute
	}
	if req.Header.Get("Content-Encoding") == "gzip" {
		if x.body, err = gunzip(x.body); err != nil {
			return err
		}
	}
	if x.BeforeMask != nil {
		x.body, err = x.BeforeMask(x.ctx, x.endpoint, x.body)
	}
	return err
}

func gunzip(body []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		body, err = readBody(reader, -1)
	}
	if err != nil && !errors.Is(err, errBodyTooLarge) {
		return nil, unsupported("a body whose gzip is damaged")
	}
	return body, err
}

// maskRequest returns the request to send in place of the client's.
func (x *exchange) maskRequest() (*http.Request, error) {
	body, err := x.maskBody()
	if err != nil {
		return nil, err
	}
	out := x.request.Clone(x.ctx)
	if err := x.maskEnvelope(out); err != nil {
		return nil, err
	}
	SetBody(out, body)
	out.Header.Del("Content-Encoding")
	out.Header.Del("Accept-Encoding") // the base transport then decompresses what it asks for
	if x.reply != nil && x.reply.Accept != "" {
		out.Header.Set("Accept", x.reply.Accept)
	}
	if x.restores() && out.Method == http.MethodGet {
		x.skipThrough = dialect.ResumePoint(out)
	}
	switch {
	case x.Sign != nil:
		return out, x.Sign(out)
	case HasAWSSignature(out.Header) && !bytes.Equal(body, x.body):
		return nil, errSignedEarly
	}
	return out, nil
}

// HasAWSSignature reports whether a request is signed with AWS Signature Version 4.
func HasAWSSignature(header http.Header) bool {
	return strings.HasPrefix(header.Get("Authorization"), "AWS4-")
}

func (x *exchange) maskBody() ([]byte, error) {
	if len(x.body) == 0 {
		return nil, nil
	}
	request := &shape.Request{Layout: x.endpoint.Request, Allow: x.Allow, OnWithheld: x.OnWithheld}
	if conversation := x.endpoint.Conversation; conversation != nil {
		x.history.Conversation = &conversation.Conversation
		x.history.Audience = x.request.URL.Host
		request.History = &x.history
	}
	masked, err := x.mask(request, x.body)
	if err != nil {
		if !errors.Is(err, redact.ErrTooLarge) && (!utf8.Valid(x.body) || !json.Valid(x.body)) {
			return nil, unsupported("a body that is not JSON in UTF-8")
		}
		return nil, err
	}
	if x.Instructions && x.Label == nil {
		return x.endpoint.FinishRequest(masked, x.history.MaskedTurns, instructions), nil
	}
	return x.endpoint.FinishRequest(masked, nil, nil), nil
}

func instructions(style token.Style) string { return style.Explain(redact.Instructions) }

func (x *exchange) mask(request *shape.Request, document []byte) ([]byte, error) {
	session := x.Session.With(redact.CallOptions{Shape: shape.OfRequest(request), Label: x.Label})
	return session.RedactJSON(x.ctx, document)
}

// An envelope is the free text of a request outside its body. It is masked as
// JSON, so that a parameter's name is a cue for its value.
type envelope struct {
	Path    []string    `json:"path,omitempty"`
	Query   url.Values  `json:"query,omitempty"`
	Headers http.Header `json:"headers,omitempty"`
}

var envelopeLayout = shape.Frame(shape.Members{
	"path":    shape.Prose,
	"query":   shape.Document,
	"headers": {Each: shape.Prose},
})

func (x *exchange) maskEnvelope(out *http.Request) error {
	settings := out.URL.Query()
	plain := envelope{Query: url.Values{}, Headers: http.Header{}}
	for name, values := range settings {
		if !dialect.IsSettingParameter(name) {
			plain.Query[name] = values
			delete(settings, name)
		}
	}
	for name, values := range out.Header {
		if dialect.IsTextHeader(name) {
			plain.Headers[name] = values
		}
	}
	// The variables of the other routes name a model or a deployment, which the provider must find.
	if x.endpoint.Request == nil && !x.endpoint.IsCatalog {
		plain.Path = strings.Split(out.URL.Path, "/")
	}
	masked, err := x.maskedEnvelope(plain)
	if err != nil {
		return err
	}
	for name, values := range masked.Query {
		settings[name] = values
	}
	out.URL.RawQuery = settings.Encode()
	for name, values := range masked.Headers {
		out.Header[name] = values
	}
	if !slices.Equal(masked.Path, plain.Path) {
		out.URL.Path = strings.Join(masked.Path, "/")
		out.URL.RawPath = ""
	}
	return nil
}

func (x *exchange) maskedEnvelope(plain envelope) (masked envelope, err error) {
	if len(plain.Path)+len(plain.Query)+len(plain.Headers) == 0 {
		return envelope{}, nil
	}
	document, err := json.Marshal(plain)
	if err != nil {
		return envelope{}, err
	}
	document, err = x.mask(&shape.Request{Layout: envelopeLayout}, document)
	if err != nil {
		return envelope{}, err
	}
	err = json.Unmarshal(document, &masked)
	return masked, err
}

// readBody reads and closes a body. The size is the one declared, or -1.
func readBody(body io.ReadCloser, size int64) ([]byte, error) {
	if held, ok := body.(*heldBody); ok && held.Len() == len(held.data) {
		return held.data, nil
	}
	if body == nil {
		return nil, nil
	}
	defer func() { _ = body.Close() }()
	if size > MaxBodyBytes {
		return nil, errBodyTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(body, MaxBodyBytes+1))
	if data.Len() > MaxBodyBytes {
		return nil, errBodyTooLarge
	}
	return data.Bytes(), err
}

// A heldBody is in memory already, and need not be copied.
type heldBody struct {
	*bytes.Reader
	data []byte
}

func (*heldBody) Close() error { return nil }

// SetBody gives a request a body that can be sent more than once.
func SetBody(req *http.Request, body []byte) {
	req.Header.Del("Content-Length")
	req.ContentLength = int64(len(body))
	req.TransferEncoding = nil
	req.Trailer = nil
	req.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return &heldBody{bytes.NewReader(body), body}, nil
	}
	req.Body, _ = req.GetBody()
}
