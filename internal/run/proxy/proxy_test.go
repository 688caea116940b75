package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

// A network stands in for the real one: it dials nothing but the test's own servers.
type network struct {
	names   map[string]string // to an address
	servers map[string]string // from the address asked for to the test's server
	lookups atomic.Int32
	dials   atomic.Int32
}

func (n *network) serve(t *testing.T, s Server) net.Listener {
	s.lookup = func(_ context.Context, _, name string) (addrs []netip.Addr, err error) {
		n.lookups.Add(1)
		for addr := range strings.FieldsSeq(n.names[name]) {
			addrs = append(addrs, netip.MustParseAddr(addr))
		}
		if addrs == nil {
			err = errors.New("no such host")
		}
		return addrs, err
	}
	s.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		n.dials.Add(1)
		if server, ok := n.servers[address]; ok {
			return net.Dial("tcp", server)
		}
		return nil, errors.New("no route")
	}
	l := listen(t)
	go func() {
		if err := s.Serve(l); err != nil {
			t.Error(err)
		}
	}()
	return l
}

// site puts a server at good.example, port 80.
func site(server net.Listener) *network {
	return &network{
		names:   map[string]string{"good.example": "203.0.113.9 203.0.113.7"},
		servers: map[string]string{"203.0.113.7:80": server.Addr().String()},
	}
}

func website(t *testing.T, handle http.HandlerFunc) net.Listener {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener
}

func describe(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Host, " ", r.RequestURI, r.Header.Get("Proxy-Authorization"), r.Header.Get("X-Forwarded-For"))
}

func only(name string) func(context.Context, string, int) error {
	return func(_ context.Context, host string, _ int) error {
		if host != name {
			return errors.New("grant " + host)
		}
		return nil
	}
}

func send(t *testing.T, proxy net.Listener, text string) (*net.TCPConn, *bufio.Reader) {
	t.Helper()
	conn, err := net.Dial("tcp", proxy.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(conn, text); err != nil {
		t.Fatal(err)
	}
	return conn.(*net.TCPConn), bufio.NewReader(conn)
}

func wantReply(t *testing.T, in *bufio.Reader, status int, body string) {
	t.Helper()
	reply, err := http.ReadResponse(in, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	got, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != status || !strings.HasSuffix(strings.TrimSpace(string(got)), body) {
		t.Errorf("got %d %q, want %d %q", reply.StatusCode, got, status, body)
	}
}

func get(address string) string {
	return "GET " + address + " HTTP/1.1\r\nHost: other.example\r\nProxy-Authorization: Basic eA==\r\n\r\n"
}

func connect(address string) string {
	return "CONNECT " + address + " HTTP/1.1\r\nHost: good.example:80\r\n\r\n"
}

const (
	established = "HTTP/1.1 200 Connection established\r\n\r\n"
	socksHello  = "\x05\x01\x00"
	socksToGood = socksHello + "\x05\x01\x00\x03\x0cgood.example\x00\x50"
)

func socksReply(code byte) string { return string([]byte{5, 0, 5, code, 0, 1, 0, 0, 0, 0, 0, 0}) }

func TestEveryRequestOfAConnectionIsChecked(t *testing.T) {
	n := site(website(t, describe))
	_, in := send(t, n.serve(t, Server{Allow: only("good.example")}), get("http://good.example/a?b=1;c")+get("http://bad.example/")+
		get("http://good.example@bad.example/")+get("http://0x7f.1:81/")+get("/")+get("ftp://good.example/")+get("http://good.example:99999/")+
		get("http://good.example:81/")+get("http://GOOD.example./%2F")+connect("bad.example:80"))
	wantReply(t, in, 200, "good.example /a?b=1;c")
	wantReply(t, in, 403, "grant bad.example")
	wantReply(t, in, 403, "grant bad.example")
	wantReply(t, in, 403, "grant 127.0.0.1")
	wantReply(t, in, 400, "address")
	wantReply(t, in, 400, "address")
	wantReply(t, in, 400, "not a host and port")
	wantReply(t, in, 502, "no route")
	wantReply(t, in, 200, "GOOD.example. /%2F")
	wantReply(t, in, 403, "grant bad.example")
}

func TestARefusedNameIsNotLookedUp(t *testing.T) {
	var n network
	proxy := n.serve(t, Server{})
	for _, request := range []string{get("http://good.example/"), connect("good.example:80")} {
		_, in := send(t, proxy, request)
		wantReply(t, in, 403, "good.example:80 is not granted")
	}
	for request, code := range map[string]byte{
		socksToGood: socksRefused,
		socksHello + "\x05\x03\x00\x03\x01a\x00\x50": socksBadCommand,
		socksHello + "\x05\x01\x00\x03\x00\x00\x50":  socksBadAddress,
	} {
		_, in := send(t, proxy, request)
		if got, _ := io.ReadAll(in); string(got) != socksReply(code) {
			t.Errorf("%q got %q", request, got)
		}
	}
	if n.lookups.Load()+n.dials.Load() != 0 {
		t.Error("the network was used")
	}
}

func TestAPublicNameCannotLeadInside(t *testing.T) {
	for _, addrs := range []string{
		"127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.7.7", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "fe80::1",
		"::ffff:127.0.0.1", "64:ff9b::a00:1", "203.0.113.7 10.0.0.1",
	} {
		for _, env := range []map[string]string{nil, {"ALL_PROXY": "http://corp.example"}} {
			n := network{names: map[string]string{"good.example": addrs}}
			proxy := n.serve(t, Server{Allow: only("good.example"), Getenv: getenv(env)})
			for _, request := range []string{get("http://good.example/"), connect("good.example:80")} {
				_, in := send(t, proxy, request)
				wantReply(t, in, 403, "which is not granted")
			}
			if n.dials.Load() != 0 {
				t.Errorf("%s was dialled", addrs)
			}
		}
	}
}

func TestGrantedLocalHosts(t *testing.T) {
	server := website(t, describe).Addr().String()
	n := network{
		names:   map[string]string{"nas.lan": "10.0.0.1", "git.corp.example": "10.0.0.2 10.0.0.1"},
		servers: map[string]string{"10.0.0.1:80": server, "[::1]:80": server},
	}
	proxy := n.serve(t, Server{
		Allow: func(context.Context, string, int) error { return nil },
		AllowPrivate: func(ctx context.Context, _, address string, port int) error {
			return only("10.0.0.1")(ctx, address, port)
		},
	})
	for _, host := range []string{"nas.lan", "git.corp.example", "localhost", "[::1]", "012.1"} {
		_, in := send(t, proxy, get("http://"+host+"/"))
		wantReply(t, in, 200, host+" /")
	}
}

func TestConcurrentRequestsShareOneQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var questions atomic.Int32
		answer := make(chan struct{})
		g := newGate(Server{Allow: func(context.Context, string, int) error {
			questions.Add(1)
			<-answer
			return errors.New("no")
		}})
		var all sync.WaitGroup
		for i := range 20 {
			all.Go(func() {
				if err := g.admit(t.Context(), target{"a.example", 80 + i%2}); !refused(err) {
					t.Errorf("got %v", err)
				}
			})
			synctest.Wait()
			if i == 1 && questions.Load() != 2 {
				t.Error("one question held up another")
			}
		}
		close(answer)
		all.Wait()
		if got := questions.Load(); got != 2 {
			t.Errorf("%d questions for two targets", got)
		}
	})
}

// echoAtEnd answers only once the client has finished sending.
func echoAtEnd(t *testing.T) net.Listener {
	l := listen(t)
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			data, _ := io.ReadAll(conn)
			_, _ = conn.Write(data)
			conn.Close()
		}
	}()
	return l
}

func wantEcho(t *testing.T, proxy net.Listener, opening, greeting string) {
	t.Helper()
	data := strings.Repeat("0123456789", 1000) // sent ahead of the greeting, and longer than a buffer
	conn, in := send(t, proxy, opening+data)
	_ = conn.CloseWrite()
	if got, err := io.ReadAll(in); string(got) != greeting+data {
		t.Errorf("got %d bytes, %.80q, %v", len(got), got, err)
	}
}

func TestHalfClose(t *testing.T) {
	proxy := site(echoAtEnd(t)).serve(t, Server{Allow: only("good.example")})
	wantEcho(t, proxy, connect("good.example:80"), established)
	wantEcho(t, proxy, socksToGood, socksReply(socksOK))

	conn, in := send(t, site(website(t, describe)).serve(t, Server{Allow: only("good.example")}), get("http://good.example/"))
	_ = conn.CloseWrite()
	wantReply(t, in, 200, "good.example /")
}

func TestAStreamFlowsAndEndsWithTheProxy(t *testing.T) {
	for _, request := range []string{get("http://good.example/"), connect("good.example:80") + get("/")} {
		ended := make(chan struct{})
		proxy := site(website(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintln(w, "first")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			close(ended)
		})).serve(t, Server{Allow: only("good.example")})
		_, in := send(t, proxy, request)
		for line := ""; line != "first\n"; {
			var err error
			if line, err = in.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
		}
		proxy.Close()
		<-ended
	}
}

func getenv(env map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := env[name]
		return value, ok
	}
}

func TestTheUsersProxy(t *testing.T) {
	chain := func(server net.Listener, env map[string]string) net.Listener {
		corporate := site(server).serve(t, Server{Allow: only("good.example")})
		n := network{servers: map[string]string{"corp.example:3128": corporate.Addr().String()}} // it can resolve nothing
		return n.serve(t, Server{Allow: only("good.example"), Getenv: getenv(env)})
	}
	for _, scheme := range []string{"http", "socks5"} {
		address := scheme + "://corp.example:3128"
		wantEcho(t, chain(echoAtEnd(t), map[string]string{"https_proxy": address}), connect("good.example:80"), established)
		_, in := send(t, chain(website(t, describe), map[string]string{"HTTP_PROXY": address}), get("http://good.example/x"))
		wantReply(t, in, 200, "good.example /x")
	}
	_, in := send(t, chain(listen(t), map[string]string{"ALL_PROXY": "corp.example:3128", "NO_PROXY": "good.example"}), get("http://good.example/"))
	wantReply(t, in, 502, "no such host")
}

func TestTheUsersProxyGetsItsPassword(t *testing.T) {
	var login atomic.Value
	corporate := website(t, func(w http.ResponseWriter, r *http.Request) {
		login.Store(r.Header.Get("Proxy-Authorization"))
		w.WriteHeader(http.StatusProxyAuthRequired)
	})
	n := network{servers: map[string]string{"corp.example:80": corporate.Addr().String()}}
	via := url.URL{Scheme: "http", User: url.UserPassword("al", "p@ss"), Host: "corp.example"}
	proxy := n.serve(t, Server{Allow: only("good.example"), Getenv: getenv(map[string]string{"HTTPS_PROXY": via.String()})})
	_, in := send(t, proxy, connect("good.example:443"))
	wantReply(t, in, 502, `your proxy corp.example did not connect to good.example:443: it answered "407 Proxy Authentication Required"`)
	if got := login.Load(); got != "Basic YWw6cEBzcw==" {
		t.Errorf("it got %q", got)
	}
}

func FuzzSOCKS(f *testing.F) {
	f.Add([]byte(socksToGood))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, code, err := readSOCKS(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(data), io.Discard})
		if again, _ := parseTarget(got.String()); err == nil && code == socksOK && (again != got || got.port == 0) {
			t.Errorf("%q gives %v", data, got)
		}
	})
}
