package server

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// forwardingHeaders are what proxies and tunnels add, in canonical spelling.
// Every X-Forwarded- header counts too.
var forwardingHeaders = [...]string{
	"Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip", "Fastly-Client-Ip",
	"X-Original-Forwarded-For", "X-Envoy-External-Address", "X-Cluster-Client-Ip",
}

// isLocal reports whether a program or person on this machine made r, on
// purpose and directly. A web page can also make a browser call loopback:
// under its own name, once that resolves here (the Host gives it away), or
// under ours (the browser says which site asked).
func isLocal(r *http.Request, peer netip.Addr) bool {
	if !peer.IsLoopback() || !isLoopbackName(r.Host) {
		return false
	}
	for name, values := range r.Header {
		switch name {
		case "Sec-Fetch-Site":
			if values[0] != "same-origin" && values[0] != "none" {
				return false
			}
		case "Origin", "Referer":
			if u, err := url.Parse(values[0]); err != nil || !strings.EqualFold(u.Host, r.Host) {
				return false
			}
		default:
			if strings.HasPrefix(name, "X-Forwarded") || slices.Contains(forwardingHeaders[:], name) {
				return false
			}
		}
	}
	return true
}

func isLoopbackName(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback()
}

// parseAddr reads an address with or without a port. It is invalid for anything else.
func parseAddr(s string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	addr, _ := netip.ParseAddr(s)
	return addr.Unmap().WithZone("")
}

func (s *Server) isProxy(addr netip.Addr) bool {
	return slices.ContainsFunc(s.opts.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// clientAddr follows X-Forwarded-For backwards while configured proxies vouch
// for it. What comes before that is the client's own claim.
func (s *Server) clientAddr(r *http.Request, peer netip.Addr) netip.Addr {
	for _, line := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for line != "" {
			comma := strings.LastIndexByte(line, ',')
			hop := parseAddr(strings.TrimSpace(line[comma+1:]))
			if !s.isProxy(peer) || !hop.IsValid() {
				return peer
			}
			peer, line = hop, line[:max(comma, 0)]
		}
	}
	return peer
}

// origin is the registry's address as one client reaches it.
type origin struct{ scheme, host string }

func (o origin) String() string { return o.scheme + "://" + o.host }

func (s *Server) originOf(r *http.Request, peer netip.Addr) origin {
	switch {
	case s.public.host != "":
		return s.public
	case r.TLS != nil, s.isProxy(peer) && r.Header.Get("X-Forwarded-Proto") == "https":
		return origin{"https", r.Host}
	}
	return origin{"http", r.Host}
}
