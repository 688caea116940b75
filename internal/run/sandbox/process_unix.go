//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

var errNoCommand = errors.New("no command to run")

// start starts cmd with c's streams. Unless one of them is a terminal, cmd gets
// a session of its own, out of reach of this process's terminal and group.
func (c Command) start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = !c.OnTerminal()
	cmd.Stdout, cmd.Stderr = c.Stdout, c.Stderr
	if _, isFile := c.Stdin.(*os.File); isFile || c.Stdin == nil {
		cmd.Stdin = c.Stdin
		return cmd.Start()
	}
	// Left to exec.Cmd, Wait would block for as long as a Read does.
	w, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(w, c.Stdin) // a command need not read all its input
		w.Close()
	}()
	return nil
}

// wait waits for a started cmd, relaying signals to it. If ctx ends first, it calls stop and kills cmd.
func (c Command) wait(ctx context.Context, cmd *exec.Cmd, stop func()) (int, error) {
	done := make(chan struct{})
	defer close(done)
	go c.relay(done, func(sig syscall.Signal) { _ = cmd.Process.Signal(sig) })
	finished := context.AfterFunc(ctx, func() {
		stop()
		_ = cmd.Process.Kill() // it may have ended
	})
	err := cmd.Wait()
	if !finished() {
		return 128 + int(unix.SIGKILL), ctx.Err()
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	return exitCode(cmd.ProcessState.Sys().(syscall.WaitStatus)), streamError(err)
}

// streamError returns what Wait gave only if it came from one of the command's writers.
func streamError(err error) error {
	if exit := new(exec.ExitError); errors.As(err, &exit) || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// pipeGrace bounds the wait for output from processes that a back end could not end.
const pipeGrace = 2 * time.Second

// terminal returns the first of c's streams that is a terminal, or nil.
func (c Command) terminal() *os.File {
	for _, stream := range []any{c.Stdin, c.Stdout, c.Stderr} {
		if f, ok := stream.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			return f
		}
	}
	return nil
}

func (c Command) allTerminal() bool {
	return Command{Stdin: c.Stdin}.terminal() != nil && Command{Stdout: c.Stdout}.terminal() != nil
}

// relay hands c's signals to send until done is closed.
func (c Command) relay(done <-chan struct{}, send func(syscall.Signal)) {
	for {
		select {
		case <-done:
			return
		case s, open := <-c.Signals:
			if !open {
				return
			}
			if sig, ok := s.(syscall.Signal); ok && !c.SentByTerminal(sig) {
				send(sig)
			}
		}
	}
}

// OnTerminal reports whether one of the streams is a terminal.
func (c Command) OnTerminal() bool { return c.terminal() != nil }

// SentByTerminal reports whether a command in this process group has had sig already.
func (c Command) SentByTerminal(sig syscall.Signal) bool {
	tty := c.terminal()
	if tty == nil || !slices.Contains([]syscall.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGWINCH}, sig) {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // cannot fail for this process
	return err == nil && foreground == own
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// environ returns the command's environment. proxy is host:port, or empty for no network.
func environ(env []string, home, dir, temp, proxy string) []string {
	set := []string{"PWD=" + dir, "TMPDIR=" + temp}
	if home != "" {
		set = append(set, "HOME="+home)
	}
	if proxy != "" {
		for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
			set = append(set, name+"=http://"+proxy, strings.ToUpper(name)+"=http://"+proxy)
		}
		// Loopback is the host's too, so nothing goes round the proxy.
		set = append(set, "no_proxy=", "NO_PROXY=", "NODE_USE_ENV_PROXY=1")
	}
	// Of two values for a name the later wins, but getenv would find the earlier.
	var out []string
	at := map[string]int{}
	for _, pair := range slices.Concat(env, set) {
		name, _, _ := strings.Cut(pair, "=")
		if i, seen := at[name]; seen {
			out[i] = pair
			continue
		}
		at[name] = len(out)
		out = append(out, pair)
	}
	return out
}

// unavailable words the failure of the back end name, with the way forward.
func unavailable(name string, cause error) error {
	return fmt.Errorf("%w (%s): %w; %s", ErrUnavailable, name, cause, wayForward)
}
