package mcpwire

import (
	"bytes"
	"context"
	"net/url"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// A server may have back a URI that it sent, since that tells it nothing. Any
// other URI with a token in it could carry the value anywhere, and so needs
// tool_egress under the name "<server>.<method>".

// noteURIs remembers the URIs that redaction changed.
func (f *filter) noteURIs(raw, redacted []byte) {
	if !bytes.Contains(redacted, []byte(`"uri"`)) || !bytes.Contains(redacted, []byte("REDACT")) {
		return
	}
	echoed := false
	rawjson.Strings(raw, "uri", func(uri string) { echoed = echoed || strings.Contains(uri, "REDACT") })
	rawjson.Strings(redacted, "uri", func(uri string) {
		// Where the server itself wrote a token, a model may have put it up to that.
		if !echoed && strings.Contains(uri, "REDACT") {
			f.uris.Add(uri, struct{}{})
		}
	})
}

// restoreURIs puts back the URIs in a request's params.
func (f *filter) restoreURIs(ctx context.Context, x *exchange, params []byte) ([]byte, error) {
	if !bytes.Contains(params, []byte("REDACT")) {
		return params, nil
	}
	for _, path := range [][]string{{"uri"}, {"ref", "uri"}, {"notifications", "resourceSubscriptions"}} {
		value := rawjson.Get(params, path...)
		uris, isList := rawjson.Elements(value)
		if !isList {
			uris = [][]byte{value}
		}
		for i, uri := range uris {
			if !bytes.Contains(uri, []byte("REDACT")) {
				continue
			}
			var err error
			if uris[i], err = f.restoreURI(ctx, x, rawjson.Text(uri)); err != nil {
				return nil, err
			}
		}
		if isList {
			value = rawjson.Array(uris)
		} else {
			value = uris[0]
		}
		params = rawjson.Replace(params, value, path...)
	}
	return params, nil
}

func (f *filter) restoreURI(ctx context.Context, x *exchange, uri string) ([]byte, error) {
	// Clients percent-encode what a URI may not hold: the brackets, and perhaps more.
	decoded, _ := url.PathUnescape(uri)
	for _, spelling := range []string{uri, plainTokens(uri), decoded} {
		if _, sent := f.uris.Get(spelling); sent {
			restored, err := x.session.Restore(ctx, spelling, redact.Recipient{ID: "server:" + f.Server, Scopes: []string{redact.AdminScope}})
			return rawjson.Quote(restored), err
		}
	}
	call := f.newCall(x.method, rawjson.Object{{Key: "uri", Value: rawjson.Quote(uri)}}.Bytes())
	if err := x.session.BeforeCall(ctx, call); err != nil {
		return nil, err
	}
	if x.method == "resources/read" {
		x.call = call
	}
	return rawjson.Get(call.Args, "uri"), nil
}

func plainTokens(s string) string {
	var out strings.Builder
	done := 0
	for start, m := range token.All(s) {
		out.WriteString(s[done:start] + m.String())
		done = start + m.Len
	}
	return out.String() + s[done:]
}
