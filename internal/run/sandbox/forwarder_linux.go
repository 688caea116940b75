package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"

	"golang.org/x/sys/unix"
)

// forwarderMain runs inside a container that has no network. Its arguments are
// the proxy's unix socket and a command, for which it puts that socket on loopback.
func forwarderMain() int {
	code, err := forward(os.Args[2:])
	if err == nil {
		return code
	}
	fmt.Fprintln(os.Stderr, "knack:", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

func forward(args []string) (int, error) {
	if len(args) < 2 {
		return 0, errNoCommand
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go splice(conn.(*net.TCPConn), args[0])
		}
	}()

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2)
	c := Command{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: signals}
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Env = environ(os.Environ(), "", os.Getenv("PWD"), "/tmp", listener.Addr().String())
	if err := c.start(cmd); err != nil {
		return 0, err
	}
	return c.wait(context.Background(), cmd, func() {})
}

func splice(inside *net.TCPConn, socket string) {
	defer inside.Close()
	proxy, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return
	}
	defer proxy.Close()
	// Either end sees a failure as its connection's closing.
	go func() {
		_, _ = io.Copy(proxy, inside)
		_ = proxy.CloseWrite()
	}()
	_, _ = io.Copy(inside, proxy)
}
