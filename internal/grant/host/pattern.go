package host

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// Any is the pattern for every host that is not [Local].
const Any = "*"

// A Pattern is a set of hosts and ports.
type Pattern struct {
	// Host is a canonical host, "*.DOMAIN" for the names below a domain, or [Any].
	Host string
	// Port is 0 for every port.
	Port int
}

// Parse reads HOST or HOST:PORT. Of a URL it takes those two parts.
func Parse(pattern string) (Pattern, error) {
	p := Pattern{Host: strings.TrimSpace(pattern)}
	if _, rest, isURL := strings.Cut(p.Host, "://"); isURL {
		p.Host = rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	if i := strings.LastIndexByte(p.Host, ':'); i > 0 && (p.Host[i-1] == ']' || strings.Count(p.Host, ":") == 1) {
		port, err := strconv.ParseUint(p.Host[i+1:], 10, 16)
		if err != nil || port == 0 {
			return Pattern{}, fmt.Errorf("the port in %.80q is not a number from 1 to 65535", pattern)
		}
		p.Host, p.Port = p.Host[:i], int(port)
	}
	if p.Host == Any {
		return p, nil
	}
	domain, wild := strings.CutPrefix(p.Host, "*.")
	var err error
	if p.Host, err = Canonical(domain); err != nil {
		return Pattern{}, fmt.Errorf("%.80q is not a host; write it like api.example.com, *.example.com or localhost:8080", pattern)
	}
	if wild {
		if _, err := netip.ParseAddr(p.Host); err == nil || !strings.Contains(p.Host, ".") {
			return Pattern{}, fmt.Errorf("%.80q needs a domain after the star, as in *.example.com", pattern)
		}
		p.Host = "*." + p.Host
	}
	return p, nil
}

func (p Pattern) String() string {
	switch {
	case p.Port != 0:
		return Join(p.Host, p.Port)
	case strings.Contains(p.Host, ":"):
		return "[" + p.Host + "]"
	}
	return p.Host
}

// Local reports whether the pattern names this machine or a private network.
func (p Pattern) Local() bool { return p.Host != Any && Local(p.Host) }

// Covers reports whether p matches all that other does.
func (p Pattern) Covers(other Pattern) bool {
	switch {
	case p.Port != 0 && p.Port != other.Port:
		return false
	case p.Host == Any:
		return !other.Local()
	case strings.HasPrefix(p.Host, "*."):
		return strings.HasSuffix(other.Host, p.Host[1:])
	}
	return p.Host == other.Host
}
