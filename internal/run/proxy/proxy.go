// Package proxy is a confined command's only way to the network.
package proxy

import (
	"context"
	"errors"
	"net"
)

// A Server is an HTTP and SOCKS5 proxy for one command. Do not copy it after use.
type Server struct {
	// Allow is asked before each request or tunnel, with the host in canonical form. It may wait
	// for a person: concurrent requests for one host and port share one call. The client is shown
	// its error, which should name the command that allows the host. Nil refuses every host.
	Allow func(ctx context.Context, host string, port int) error
	// AllowPrivate is asked when an allowed public name leads only to loopback, private or
	// link-local addresses. It should agree only if that address is itself granted. Nil refuses.
	AllowPrivate func(ctx context.Context, name, address string, port int) error
	// Getenv finds the user's own proxy in HTTPS_PROXY and its kin. Nil means there is none.
	Getenv func(name string) (string, bool)
}

// Serve answers clients until l is closed. It then ends every connection, and returns nil.
func (s *Server) Serve(l net.Listener) error { return errors.ErrUnsupported }
