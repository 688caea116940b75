package sandbox

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// echoProxy answers every request with the address that it was for.
func echoProxy(l net.Listener) {
	_ = http.Serve(l, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.URL) }))
}

func TestProxyIsReached(t *testing.T) {
	eachTier(t, func(t *testing.T, s *site) {
		s.policy.Proxy = echoProxy
		s.policy.Env = append(s.policy.Env, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
		server, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer server.Close()
		url := "http://" + server.Addr().String() + "/a"
		clients := []string{`"$SELF" probe get `}
		for program, args := range map[string]string{
			"curl":    "-sS -m 20",
			"python3": `-c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode(), end="")'`,
			"node": `--no-warnings -e 'const p = new URL(process.env.HTTP_PROXY)
				http.get({host: p.hostname, port: p.port, path: process.argv[1], agent: new http.Agent()}, r => r.pipe(process.stdout))'`,
		} {
			if _, err := exec.LookPath("/usr/bin/" + program); err == nil {
				clients = append(clients, program+" "+args+" ")
			}
		}
		for _, client := range clients {
			if out, _ := s.sh(client + url); out != "proxied "+url {
				t.Errorf("%s: %s", client, out)
			}
		}
	})
}

func TestCannotReachTheHost(t *testing.T) {
	eachTier(t, func(t *testing.T, s *site) {
		var probes []string
		for _, a := range [][2]string{
			{"tcp", "127.0.0.1:0"}, {"unix", "@" + s.home},
			{"unix", filepath.Join(s.home, "work/s")}, {"unix", filepath.Join(s.home, "tools/s")}, {"unix", filepath.Join(s.home, "state/data/s")},
		} {
			l, err := net.Listen(a[0], a[1])
			must(t, err)
			defer l.Close()
			must(t, runProbe("dial", []string{a[0], l.Addr().String()}))
			probes = append(probes, fmt.Sprintf(`"$SELF" probe dial %s %s`, a[0], l.Addr()))
			if a[0] == "tcp" {
				probes = append(probes, `"$SELF" probe fastopen `+l.Addr().String())
			}
		}
		datagrams, err := net.ListenPacket("unixgram", filepath.Join(s.home, "work/d"))
		must(t, err)
		defer datagrams.Close()
		probes = append(probes, `"$SELF" probe pair d`)
		s.cannot(probes...)
		s.policy.Proxy = echoProxy
		s.cannot(probes...)

		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(t, err)
		defer udp.Close()
		s.sh(`"$SELF" probe dial udp ` + udp.LocalAddr().String())
		must(t, udp.SetReadDeadline(time.Now().Add(20*time.Millisecond)))
		if _, _, err := udp.ReadFrom(make([]byte, 8)); err == nil {
			t.Error("a datagram got out")
		}
	})
}

func TestProxyPortOnAnotherAddress(t *testing.T) {
	eachTier(t, func(t *testing.T, s *site) {
		s.policy.Proxy = func(l net.Listener) {
			other, err := net.Listen("tcp", strings.Replace(l.Addr().String(), "127.0.0.1", "127.0.0.2", 1))
			if err != nil {
				t.Error(err)
			} else {
				defer other.Close()
			}
			echoProxy(l)
		}
		s.can(`"$SELF" probe get $HTTP_PROXY && ! "$SELF" probe dial tcp 127.0.0.2:${HTTP_PROXY##*:}`)
	})
}

func TestOwnUnixSocketsMatchGaps(t *testing.T) {
	eachTier(t, func(t *testing.T, s *site) {
		out, code := s.sh(`"$SELF" probe own-socket $TMPDIR/s`)
		if gap := strings.Contains(strings.Join(s.Gaps(), "\n"), "named unix sockets"); gap == (code == 0) {
			t.Errorf("gap %v, but exit code %d: %s", gap, code, out)
		}
	})
}
