// Package proxy is a confined command's only way to the network.
//
// It sees where each request or tunnel goes. It does not look inside a tunnel.
package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	// mostClients keeps one command from using up the descriptors of the process that serves it.
	mostClients = 1024
	// patience bounds each step of setting up a connection, but not the wait for Allow.
	patience = 30 * time.Second
)

// A Server is an HTTP and SOCKS5 proxy for one command.
type Server struct {
	// Allow is asked before each request or tunnel, with the host in canonical form. It may wait
	// for a person: concurrent requests for one host and port share one call. The client is shown
	// its error, which should name the command that allows the host. Nil refuses every host.
	Allow func(ctx context.Context, host string, port int) error
	// AllowPrivate is asked when an allowed public name leads to a loopback, private or
	// link-local address. It should agree only if that address is itself granted. Nil refuses.
	AllowPrivate func(ctx context.Context, name, address string, port int) error
	// Getenv finds the user's own proxy in HTTPS_PROXY and its kin. Nil means there is none.
	Getenv func(name string) (string, bool)

	// Tests replace the network with these.
	lookup func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// Serve answers clients until l is closed. It then ends every connection, and returns nil.
func (s *Server) Serve(l net.Listener) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	g := newGate(*s)
	web := newWeb(ctx, g)
	defer web.close()
	webClients := &queue{Listener: l, conns: make(chan net.Conn), done: ctx.Done()}
	server := &http.Server{Handler: web, ReadHeaderTimeout: patience, ErrorLog: silent()}
	go func() { _ = server.Serve(webClients) }() // ends with ctx

	seats := make(chan struct{}, mostClients)
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case seats <- struct{}{}:
		default:
			conn.Close()
			continue
		}
		c := buffer(conn)
		forget := context.AfterFunc(ctx, func() { conn.Close() })
		c.closed = sync.OnceFunc(func() { forget(); <-seats })
		go func() {
			if first, err := c.in.Peek(1); err != nil {
				c.Close()
			} else if first[0] == socksVersion {
				serveSOCKS(ctx, g, c)
			} else {
				webClients.put(c)
			}
		}()
	}
}

func silent() *log.Logger { return log.New(io.Discard, "", 0) }

// A queue is a listener of the connections that are put into it.
type queue struct {
	net.Listener
	conns chan net.Conn
	done  <-chan struct{}
}

func (q *queue) put(c net.Conn) {
	select {
	case q.conns <- c:
	case <-q.done:
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case c := <-q.conns:
		return c, nil
	case <-q.done:
		return nil, net.ErrClosed
	}
}

func (q *queue) Close() error { return nil }

// A buffered connection can be read ahead without losing what was read.
type buffered struct {
	net.Conn
	in     *bufio.Reader
	closed func()
}

func buffer(c net.Conn) *buffered { return &buffered{c, bufio.NewReader(c), func() {}} }

func (c *buffered) Read(p []byte) (int, error) { return c.in.Read(p) }

func (c *buffered) CloseWrite() error { return closeWrite(c.Conn) }

func (c *buffered) Close() error {
	c.closed()
	return c.Conn.Close()
}

func closeWrite(c net.Conn) error {
	if half, ok := c.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return c.Close()
}

// relay copies both ways until both have ended, so either side may finish sending first.
func relay(ctx context.Context, client net.Conn, fromClient io.Reader, remote net.Conn) {
	abort := func() {
		client.Close()
		remote.Close()
	}
	defer abort()
	defer context.AfterFunc(ctx, abort)()
	pass := func(to net.Conn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil {
			abort()
		}
		_ = closeWrite(to) // if it has gone, the other direction ends too
	}
	var sending sync.WaitGroup
	sending.Go(func() { pass(remote, fromClient) })
	pass(client, remote)
	sending.Wait()
}
