package server

import (
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

// class is a kind of request with an allowance of its own.
type class uint8

const (
	classRead class = iota
	classWrite
	classDownload
	classSignIn
	classes
	unlimited // health checks, which are not even authenticated
)

// Rate is how many requests of one kind may be made in a minute.
type Rate struct{ PerAddress, PerToken int }

// Rates are the allowances. PerAddress is for requests with no valid token.
type Rates struct{ Read, Write, Download, SignIn Rate }

// DefaultRates are ClawHub's, except that a release may have more files, each
// of which takes two writes.
func DefaultRates() Rates {
	return Rates{Read: Rate{3000, 12000}, Write: Rate{300, 6000}, Download: Rate{1200, 6000}, SignIn: Rate{120, 120}}
}

// maxClients bounds the limiter's memory. Addresses that come later in the
// same minute share one allowance.
const maxClients = 100_000

// client is a token's holder or, without one, an address.
type client struct {
	token string
	addr  netip.Addr
}

// anonymous counts an IPv6 network as one client, since one machine has all of it.
func anonymous(addr netip.Addr) client {
	if addr.Is6() {
		addr = netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return client{addr: addr}
}

// limiter counts requests in windows of a minute.
type limiter struct {
	rates [classes]Rate

	mu   sync.Mutex
	ends time.Time
	used map[client]*[classes]int
}

func newLimiter(r Rates) *limiter {
	return &limiter{rates: [classes]Rate{classRead: r.Read, classWrite: r.Write, classDownload: r.Download, classSignIn: r.SignIn}}
}

func (l *limiter) count(who client, kind class, now time.Time) (used int, ends time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !now.Before(l.ends) {
		l.ends, l.used = now.Add(time.Minute), map[client]*[classes]int{}
	}
	if who.token == "" && len(l.used) >= maxClients && l.used[who] == nil {
		who = client{}
	}
	counts := l.used[who]
	if counts == nil {
		counts = new([classes]int)
		l.used[who] = counts
	}
	counts[kind]++
	return counts[kind], l.ends
}

// allow counts a request and writes what is left of its allowance to h.
func (l *limiter) allow(h http.Header, who client, kind class, now time.Time) bool {
	limit := l.rates[kind].PerAddress
	if who.token != "" {
		limit = l.rates[kind].PerToken
	}
	used, ends := l.count(who, kind, now)
	wait := int64((ends.Sub(now) + time.Second - 1) / time.Second)
	v := []string{strconv.Itoa(limit), strconv.Itoa(max(limit-used, 0)), strconv.FormatInt(wait, 10), strconv.FormatInt(now.Unix()+wait, 10)}
	h["Ratelimit-Limit"], h["X-Ratelimit-Limit"] = v[0:1:1], v[0:1:1]
	h["Ratelimit-Remaining"], h["X-Ratelimit-Remaining"] = v[1:2:2], v[1:2:2]
	h["Ratelimit-Reset"], h["X-Ratelimit-Reset"] = v[2:3:3], v[3:4:4]
	if used > limit {
		h["Retry-After"] = v[2:3:3]
	}
	return used <= limit
}
