package proxy

import (
	"context"
	"encoding/binary"
	"io"
	"net/netip"
	"slices"

	"github.com/knack-skills/knack/internal/grant/host"
)

// The numbers of RFC 1928.
const (
	socksVersion = 5

	noLogin, noMethod = 0, 0xff

	socksConnect = 1

	addressV4, addressName, addressV6 = 1, 3, 4

	socksOK, socksRefused, socksUnreachable, socksBadCommand, socksBadAddress = 0, 2, 4, 7, 8
)

// serveSOCKS answers one SOCKS5 client. It offers TCP connections and nothing else.
func serveSOCKS(ctx context.Context, g *gate, c *buffered) {
	defer c.Close()
	answer := func(code byte) {
		_, _ = c.Write([]byte{socksVersion, code, 0, addressV4, 0, 0, 0, 0, 0, 0}) // the next step meets any fault again
	}
	t, code, err := readSOCKS(c)
	if err != nil {
		return
	} else if code != socksOK {
		answer(code)
		return
	}
	switch remote, err := g.tunnel(ctx, t); {
	case refused(err):
		answer(socksRefused)
	case err != nil:
		answer(socksUnreachable)
	default:
		answer(socksOK)
		relay(ctx, c, c, remote)
	}
}

// readSOCKS greets a client and reads its request. Any code but socksOK is the answer to it.
func readSOCKS(c io.ReadWriter) (t target, code byte, err error) {
	read := func(n byte) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(c, data)
		}
		return data
	}
	if methods := read(read(2)[1]); !slices.Contains(methods, noLogin) || err != nil {
		_, _ = c.Write([]byte{socksVersion, noMethod}) // the connection ends anyway
		return t, 0, io.EOF
	}
	_, err = c.Write([]byte{socksVersion, noLogin})
	request := read(4)
	var name string
	switch request[3] {
	case addressV4:
		name = netip.AddrFrom4([4]byte(read(4))).String()
	case addressV6:
		name = netip.AddrFrom16([16]byte(read(16))).String()
	case addressName:
		name = string(read(read(1)[0]))
	default:
		return t, socksBadAddress, err
	}
	t, invalid := parseTarget(host.Join(name, int(binary.BigEndian.Uint16(read(2)))))
	switch {
	case request[1] != socksConnect:
		code = socksBadCommand
	case invalid != nil:
		code = socksBadAddress
	}
	return t, code, err
}
