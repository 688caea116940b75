// Package program runs a helper that openclaw.json names, such as a secret
// provider: one request on its input, one bounded answer on its output.
package program

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// pipeGrace is how long a finished program's children may keep its output open.
const pipeGrace = time.Second

// A Program is a helper and its limits, all of which must be positive.
type Program struct {
	Command           string
	Args              []string
	Env               map[string]string // all that it gets
	TrustedDirs       []string
	TimeoutMs         int
	NoOutputTimeoutMs int
	MaxOutputBytes    int
}

// Run gives the program its input and waits. Even on failure it returns what was printed.
func (p *Program) Run(ctx context.Context, input []byte) (stdout, stderr []byte, err error) {
	if err := p.check(); err != nil {
		return nil, nil, err
	}
	timeout := time.Duration(p.TimeoutMs) * time.Millisecond
	silence := time.Duration(p.NoOutputTimeoutMs) * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it gave no answer in %v", timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watchdog := time.AfterFunc(silence, func() { stop(fmt.Errorf("it printed nothing for %v", silence)) })
	defer watchdog.Stop()

	collect := func(into *[]byte) writerFunc {
		return func(b []byte) (int, error) {
			watchdog.Reset(silence)
			if len(*into)+len(b) > p.MaxOutputBytes {
				stop(fmt.Errorf("it printed more than %d bytes", p.MaxOutputBytes))
				return 0, context.Cause(ctx)
			}
			*into = append(*into, b...)
			return len(b), nil
		}
	}
	cmd := exec.CommandContext(ctx, p.Command, p.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = filepath.Dir(p.Command), []string{}, pipeGrace
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), collect(&stdout), collect(&stderr)
	cancelWithChildren(cmd)
	if err = cmd.Run(); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return stdout, stderr, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// check refuses a program that someone else could replace.
func (p *Program) check() error {
	if !filepath.IsAbs(p.Command) {
		return fmt.Errorf("its command must be an absolute path, not %q", p.Command)
	}
	info, err := os.Lstat(p.Command)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s must be a regular file, not a link or a folder", p.Command)
	}
	trusted := func(dir string) bool {
		rel, err := filepath.Rel(dir, p.Command)
		return err == nil && filepath.IsLocal(rel)
	}
	if len(p.TrustedDirs) > 0 && !slices.ContainsFunc(p.TrustedDirs, trusted) {
		return fmt.Errorf("%s is outside trustedDirs (%s)", p.Command, strings.Join(p.TrustedDirs, ", "))
	}
	path, err := filepath.EvalSymlinks(p.Command)
	for ; err == nil; path = filepath.Dir(path) {
		if err = checkOwner(path); path == filepath.Dir(path) {
			break
		}
	}
	return err
}
