// Package admin is the operator's JSON-RPC API, and serves the dashboard that calls it.
package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/admin/dashboard"
	"github.com/redactkit/redactkit/cmd/internal/admin/probe"
	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/ner/model"
)

// Options say who may call a [Server].
type Options struct {
	// Token is what every call must bear. With none, every call is refused.
	Token string
	// Hosts are the names that the server answers to, beside localhost and its own address.
	Hosts []string
	// Model says where the NER model is downloaded from.
	Model model.Options
	// Stderr is told when the config breaks, and when it is valid again.
	Stderr io.Writer
}

// A Server is an [http.Handler]. It runs whatever state the config is in.
type Server struct {
	options Options
	store   customrules.Store
	org     *org.Store
	probe   *probe.Prober
	mux     *http.ServeMux
	methods map[string]method

	health      health
	downloads   downloads
	suggestions window
}

// New returns the server of a home.
func New(ctx context.Context, h home.Home, options Options) *Server {
	editor := edit.New(h, options.Stderr)
	s := &Server{
		options: options,
		store:   customrules.Store{Editor: editor},
		org:     org.New(h),
		probe:   probe.New(editor),
		mux:     http.NewServeMux(),
	}
	s.methods = s.table()
	s.mux.HandleFunc("/rpc", s.serveRPC)
	s.mux.Handle("/", dashboard.Handler())
	s.refusal(ctx)
	return s
}

// Close stops a download, which the next one resumes, and closes the vault.
func (s *Server) Close() error {
	s.downloads.cancel()
	return s.store.Runtime.Close()
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
		"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
	} {
		w.Header().Set(name, value)
	}
	switch origin := r.Header.Get("Origin"); {
	case !s.answersTo(r):
		refuse(w, http.StatusForbidden, codeDenied, "this server does not answer to that host name; start it with --allow-host")
	case origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host):
		refuse(w, http.StatusForbidden, codeDenied, "a page from another origin may not call this server")
	default:
		s.mux.ServeHTTP(w, r)
	}
}

// answersTo keeps out a page whose own name has been pointed at this machine.
func (s *Server) answersTo(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	ip := net.ParseIP(name)
	if ip != nil && (ip.IsLoopback() || ip.IsUnspecified() || local != nil && ip.Equal(local.IP)) {
		return true
	}
	isName := func(host string) bool { return strings.EqualFold(host, name) }
	return isName("localhost") || slices.ContainsFunc(s.options.Hosts, isName)
}

func (s *Server) authorised(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(strings.TrimSpace(token)))
	want := sha256.Sum256([]byte(s.options.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer") && s.options.Token != ""
}
