// Package httpserve runs the binaries' HTTP servers.
package httpserve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

// MaxConnections is how many a server accepts at once. Further clients wait in the system's queue.
const MaxConnections = 8192

// ErrNotLoopback refuses to expose a server that asks for no credential.
var ErrNotLoopback = errors.New("the address is not loopback")

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(address string) bool {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
	return err == nil && ip.IsLoopback() || strings.EqualFold(address, "localhost")
}

// ParseLoopbackURL parses an http URL that a server on this machine could answer at.
func ParseLoopbackURL(address string) (*url.URL, bool) {
	parsed, err := url.Parse(address)
	return parsed, err == nil && parsed.Scheme == "http" && IsLoopback(parsed.Host)
}

// Listen opens an address. Without a host, an unguarded server gets loopback.
func Listen(address string, guarded bool) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8080: %w", err)
	case guarded:
	case addr.IP == nil:
		addr.IP = net.IPv4(127, 0, 0, 1)
	case !addr.IP.IsLoopback():
		return nil, ErrNotLoopback
	}
	return net.ListenTCP("tcp", addr)
}

// Serve announces the server and runs it until ctx ends. It then closes work,
// which ends the streams that would keep it from stopping.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, work io.Closer, stderr io.Writer) error {
	return serve(ctx, listener, handler, work, 500*time.Millisecond, stderr)
}

// Drain is [Serve] for a server whose requests end by themselves. It gives them that long to.
func Drain(ctx context.Context, listener net.Listener, handler http.Handler, wait time.Duration, stderr io.Writer) error {
	return serve(ctx, listener, handler, io.NopCloser(nil), wait, stderr)
}

func serve(
	ctx context.Context, listener net.Listener, handler http.Handler, work io.Closer, wait time.Duration, stderr io.Writer,
) error {
	server := &http.Server{
		Handler:           DropStalled(handler, StallTime),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10,
		ErrorLog:          log.New(stderr, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, MaxConnections)) }()
	_, err := fmt.Fprintf(stderr, "listening on http://%s\n", listener.Addr())
	if err == nil {
		select {
		case err = <-failed:
		case <-ctx.Done():
		}
	}
	err = errors.Join(err, work.Close())
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
