// Package host gives each network host one spelling, and matches hosts against patterns.
//
// A grant and the proxy both use it, so the name that is checked is the name that is dialled.
package host

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

const longestName = 253

// Canonical returns a name in lower-case ASCII with no final dot, or an address in its
// standard form with no brackets. It reads 127.1, 0x7f000001 and ::ffff:127.0.0.1 as clients do.
func Canonical(host string) (string, error) {
	invalid := func() (string, error) { return "", fmt.Errorf("%.80q is not a host name or address", host) }
	if len(host) > 4*longestName {
		return invalid()
	}
	if strings.Contains(host, ":") {
		bare := host
		if host[0] == '[' && host[len(host)-1] == ']' {
			bare = host[1 : len(host)-1]
		}
		addr, err := netip.ParseAddr(bare)
		if err != nil || addr.Zone() != "" {
			return invalid()
		}
		return addr.Unmap().String(), nil
	}
	name := strings.ToLower(host)
	if strings.ContainsFunc(host, func(c rune) bool { return c >= 0x80 }) {
		var err error
		if name, err = idna.Lookup.ToASCII(host); err != nil {
			return invalid()
		}
	}
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" || len(name) > longestName {
			return invalid()
		}
	}
	if last := labels[len(labels)-1]; strings.Trim(last, "0123456789") != "" && !strings.HasPrefix(last, "0x") {
		return name, nil
	}
	if addr, ok := looseIPv4(labels); ok {
		return addr.String(), nil
	}
	return invalid()
}

// looseIPv4 follows inet_aton: parts may be octal or hexadecimal, and the last fills the remaining bytes.
func looseIPv4(parts []string) (netip.Addr, bool) {
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var bytes [4]byte
	for i, part := range parts {
		base, width := 10, 1
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			base, part = 16, hex
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 {
			width = 4 - i
		}
		n, err := strconv.ParseUint(part, base, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		for at := i + width - 1; at >= i; at, n = at-1, n>>8 {
			bytes[at] = byte(n & 0xff)
		}
	}
	return netip.AddrFrom4(bytes), true
}

// Join writes a host and port as a pattern that matches them alone.
func Join(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Local reports whether a canonical host is, by its spelling, this machine or on a private network.
func Local(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return Private(addr)
	}
	for _, domain := range []string{".localhost", ".local", ".localdomain", ".lan", ".internal", ".home.arpa"} {
		if strings.HasSuffix("."+host, domain) {
			return true
		}
	}
	return !strings.Contains(host, ".")
}

// Private reports whether an address is loopback, private, link-local or otherwise not on the internet.
func Private(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	switch b := addr.As16(); {
	case in("64:ff9b::/96"): // NAT64 and 6to4 carry an IPv4 address
		return Private(netip.AddrFrom4([4]byte(b[12:])))
	case in("2002::/16"):
		return Private(netip.AddrFrom4([4]byte(b[2:6])))
	case addr.Is6():
		return !in("2000::/3")
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() || in("0.0.0.0/8") || in("100.64.0.0/10") || in("192.0.0.0/24") || in("240.0.0.0/4")
}
