package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/knack-skills/knack/internal/grant/host"
)

// A target is a canonical host and a port.
type target struct {
	host string
	port int
}

func (t target) String() string { return host.Join(t.host, t.port) }

func parseTarget(address string) (target, error) {
	name, digits, err := net.SplitHostPort(address)
	port, _ := strconv.ParseUint(digits, 10, 64)
	if err != nil || port == 0 || port > 65535 {
		return target{}, fmt.Errorf("%.80q is not a host and port", address)
	}
	name, err = host.Canonical(name)
	return target{name, int(port)}, err
}

// A refusal is a decision, as against a fault of the network.
type refusal struct{ error }

// A question is one call of Allow.
type question struct {
	answered chan struct{}
	err      error
}

// A gate decides on targets and connects to them.
type gate struct {
	Server
	upstream upstream

	mu     sync.Mutex
	asking map[target]*question
}

func newGate(s Server) *gate {
	if s.lookup == nil {
		s.lookup = net.DefaultResolver.LookupNetIP
	}
	if s.dial == nil {
		s.dial = (&net.Dialer{Timeout: patience}).DialContext
	}
	return &gate{Server: s, upstream: upstreamFrom(s.Getenv), asking: map[target]*question{}}
}

// admit comes before any lookup, since a name alone can carry data out.
func (g *gate) admit(ctx context.Context, t target) error {
	if g.Allow == nil {
		return refusal{fmt.Errorf("%s is not granted", t)}
	}
	g.mu.Lock()
	q, asked := g.asking[t]
	if !asked {
		q = &question{answered: make(chan struct{})}
		g.asking[t] = q
	}
	g.mu.Unlock()
	if !asked {
		q.err = g.Allow(ctx, t.host, t.port)
		g.mu.Lock()
		delete(g.asking, t)
		g.mu.Unlock()
		close(q.answered)
	}
	select {
	case <-q.answered:
	case <-ctx.Done():
		return ctx.Err()
	}
	if q.err != nil {
		return refusal{q.err}
	}
	return nil
}

// addresses returns where an admitted target may be reached.
func (g *gate) addresses(ctx context.Context, t target) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(t.host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if strings.HasSuffix("."+t.host, ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	addrs, err := g.lookup(ctx, "ip", t.host)
	if err != nil || host.Local(t.host) || !slices.ContainsFunc(addrs, host.Private) {
		return addrs, err
	}
	var first error
	for _, addr := range addrs {
		if addr = addr.Unmap(); !host.Private(addr) {
			continue
		}
		err := fmt.Errorf("%s leads to the private address %s, which is not granted", t.host, addr)
		if g.AllowPrivate != nil {
			err = g.AllowPrivate(ctx, t.host, addr.String(), t.port)
		}
		if err == nil {
			return []netip.Addr{addr}, nil
		} else if first == nil {
			first = err
		}
	}
	return nil, refusal{first}
}

// direct dials the very addresses that were checked, so a second lookup cannot change them.
func (g *gate) direct(ctx context.Context, t target) (net.Conn, error) {
	addrs, err := g.addresses(ctx, t)
	if err != nil {
		return nil, err
	}
	errs := []error{fmt.Errorf("cannot reach %s", t)}
	for i, addr := range addrs {
		limit := patience
		if i < len(addrs)-1 {
			limit = 4 * time.Second // one dead address must not hold up the rest
		}
		attempt, cancel := context.WithTimeout(ctx, limit)
		conn, err := g.dial(attempt, "tcp", host.Join(addr.Unmap().String(), t.port))
		cancel()
		if err == nil {
			return conn, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

// vet checks a target that the user's proxy will look up itself. Often only that proxy can.
func (g *gate) vet(ctx context.Context, t target) error {
	lookup, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := g.addresses(lookup, t); refused(err) {
		return err
	}
	return nil
}

func refused(err error) bool { return errors.As(err, new(refusal)) }

// tunnel admits a target and connects to it.
func (g *gate) tunnel(ctx context.Context, t target) (net.Conn, error) {
	if err := g.admit(ctx, t); err != nil {
		return nil, err
	}
	via, err := g.upstream("https", t)
	if err != nil {
		return nil, err
	} else if via == nil {
		return g.direct(ctx, t)
	}
	if err := g.vet(ctx, t); err != nil {
		return nil, err
	}
	return g.through(ctx, via, t)
}
