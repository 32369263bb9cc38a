package launch

import (
	"crypto/rand"
	"crypto/subtle"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/gateway"
)

// A server serves each of a command's upstreams at /SECRET/NUMBER on loopback. Only the command is told the secret.
type server struct {
	listener net.Listener
	http     http.Server
	secret   string
	open     func(agents.Upstream) (*gateway.Gateway, error)
	routes   []*route
}

type route struct {
	agents.Upstream
	gateway *gateway.Gateway
	chatGPT *gateway.Gateway // nil without a ChatGPTURL
}

func listen(open func(agents.Upstream) (*gateway.Gateway, error)) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{listener: listener, secret: strings.ToLower(rand.Text()), open: open}
	s.http = http.Server{Handler: s, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	return s, nil
}

// add returns the address for an upstream. It must not be called after start.
func (s *server) add(to agents.Upstream) string {
	s.routes = append(s.routes, &route{Upstream: to})
	return "http://" + s.listener.Addr().String() + "/" + s.secret + "/" + strconv.Itoa(len(s.routes)-1)
}

// start checks the config, and serves. If other users can see the secret, it turns their connections away.
func (s *server) start(isSecretVisible bool) error {
	for _, r := range s.routes {
		var err error
		if r.gateway, err = s.open(r.Upstream); err != nil {
			return err
		}
		if r.ChatGPTURL == "" {
			continue
		}
		if r.chatGPT, err = s.open(agents.Upstream{BaseURL: r.ChatGPTURL, Dialects: r.Dialects}); err != nil {
			return err
		}
	}
	listener := s.listener
	if isSecretVisible {
		listener = ownUserListener{listener}
	}
	go func() { _ = s.http.Serve(listener) }() // it ends only when it is closed
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	secret, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	number, _, _ := strings.Cut(rest, "/")
	index, err := strconv.Atoi(number)
	isOurs := subtle.ConstantTimeCompare([]byte(secret), []byte(s.secret)) == 1
	if !isOurs || err != nil || index < 0 || index >= len(s.routes) {
		http.Error(w, "this gateway serves only the command that 'redactkit run' started", http.StatusForbidden)
		return
	}
	to := s.routes[index].gateway
	if chatGPT := s.routes[index].chatGPT; chatGPT != nil && r.Header.Get("Chatgpt-Account-Id") != "" {
		to = chatGPT
	}
	http.StripPrefix("/"+secret+"/"+number, to).ServeHTTP(w, r)
}

// close drops what is under way, since the command that waited for it has ended.
func (s *server) close() {
	_ = s.http.Close()
	_ = s.listener.Close()
	for _, r := range s.routes {
		for _, g := range []*gateway.Gateway{r.gateway, r.chatGPT} {
			if g != nil {
				_ = g.Close() // a private gateway holds only connections
			}
		}
	}
}
