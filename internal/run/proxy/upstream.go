package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// An upstream gives the user's own proxy for a target, or nil if it is to be dialled directly.
type upstream func(scheme string, t target) (*url.URL, error)

func upstreamFrom(getenv func(string) (string, bool)) upstream {
	get := func(name string) string {
		if getenv == nil {
			return ""
		}
		upper, _ := getenv(name)
		lower, _ := getenv(strings.ToLower(name))
		return cmp.Or(upper, lower)
	}
	all := get("ALL_PROXY")
	pick := (&httpproxy.Config{
		HTTPProxy: cmp.Or(get("HTTP_PROXY"), all), HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), all), NoProxy: get("NO_PROXY"),
	}).ProxyFunc()
	return func(scheme string, t target) (*url.URL, error) {
		return pick(&url.URL{Scheme: scheme, Host: t.String()})
	}
}

// through opens a tunnel by way of the user's proxy. No error holds that proxy's password.
func (g *gate) through(ctx context.Context, via *url.URL, t target) (net.Conn, error) {
	port, known := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[via.Scheme]
	if !known {
		return nil, fmt.Errorf("your proxy has the scheme %q; use http, https or socks5", via.Scheme)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := g.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, fmt.Errorf("cannot reach your proxy: %w", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	tunnel, err := handshake(conn, via, t)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("your proxy %s did not connect to %s: %w", via.Host, t, err)
	}
	return tunnel, nil
}

func handshake(conn net.Conn, via *url.URL, t target) (net.Conn, error) {
	switch via.Scheme {
	case "socks5", "socks5h":
		dialer, err := socks.FromURL(via, dialled{conn})
		if err != nil {
			return nil, err
		}
		return dialer.Dial("tcp", t.String())
	case "https":
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	tunnel := buffer(conn)
	reply, err := http.ReadResponse(tunnel.in, request) //nolint:bodyclose // what follows is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode/100 != 2 {
		return nil, fmt.Errorf("it answered %q", reply.Status)
	}
	return tunnel, nil
}

// dialled is a dialer whose connection is already made.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.conn, nil }
