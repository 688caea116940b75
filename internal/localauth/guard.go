// Package localauth keeps a server on this machine to its owner: other users
// lack the bearer token, and web pages fail the Host and Origin checks.
//
// Get the token from [Token], bind with [Listen] and wrap the handler in [Guard].
package localauth

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Listen binds addr, which is HOST:PORT, :PORT or PORT. With no host it binds loopback.
func Listen(addr string) (net.Listener, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	if strings.HasPrefix(addr, ":") {
		addr = "127.0.0.1" + addr
	}
	return net.Listen("tcp", addr)
}

// Guard passes on the requests that pass [SameSite] and carry token as a bearer
// token. An empty token admits nobody.
func Guard(token string, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(token)) // so that the comparison hides the length too
	return SameSite(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(given)))
		if token == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="knack"`)
			http.Error(w, "the token is missing or wrong: send the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// SameSite refuses requests that another site's page may have sent. One that
// arrives on loopback must name localhost or an IP address as its Host, which
// defeats DNS rebinding; and an Origin, if there is one, must be that Host.
func SameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case onLoopback(r) && rebindable(r.Host):
			http.Error(w, "the Host header is not this machine: connect to localhost or 127.0.0.1", http.StatusForbidden)
		case foreignOrigin(r):
			http.Error(w, "requests from another origin are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// onLoopback counts an unknown address as loopback, where the check is stricter.
func onLoopback(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return !ok || local.IP.IsLoopback()
}

// rebindable reports whether a stranger's DNS could have answered for the host.
func rebindable(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return !strings.EqualFold(host, "localhost") && net.ParseIP(host) == nil
}

func foreignOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	u, err := url.Parse(origin)
	return err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host)
}
