package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	Init()
	if len(os.Args) > 2 && os.Args[1] == "probe" {
		if err := runProbe(os.Args[2], os.Args[3:]); err != nil {
			fmt.Println("probe failed:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// runProbe does what a shell cannot. Scripts call it as `"$SELF" probe NAME ARGS`.
func runProbe(name string, args []string) error {
	switch name {
	case "dial":
		conn, err := net.DialTimeout(args[0], args[1], 5*time.Second)
		if err == nil {
			_, err = conn.Write([]byte("hello"))
		}
		return err
	case "pair": // sends from one of a socket pair to a named socket
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("hello"), 0, &unix.SockaddrUnix{Name: args[0]})
	case "fastopen":
		addr, _ := net.ResolveTCPAddr("tcp", args[0])
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(fd, []byte("hello"), unix.MSG_FASTOPEN, loopback(addr.Port))
	case "own-socket":
		if _, err := net.Listen("unix", args[0]); err != nil {
			return err
		}
		return runProbe("dial", []string{"unix", args[0]})
	case "get":
		proxy, _ := url.Parse(os.Getenv("HTTP_PROXY"))
		resp, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Get(args[0])
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		_, err = io.Copy(os.Stdout, resp.Body)
		return err
	case "type":
		key := byte('x')
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, 0, unix.TIOCSTI, uintptr(unsafe.Pointer(&key))); errno != 0 {
			return errno
		}
		return nil
	case "own": // runs a script in a sandbox, as knack would
		b, err := Choose(args[0], Container{})
		if err != nil {
			return err
		}
		_, err = b.Run(context.Background(), policyAt(args[1]), Command{Argv: []string{"sh", "-c", args[2]}, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
		return err
	}
	return fmt.Errorf("no probe %q", name)
}

// eachTier runs test on every tier, and as on older kernels.
func eachTier(t *testing.T, test func(*testing.T, *site)) {
	t.Setenv(EnvBackend, "")
	for _, c := range []struct {
		name string
		abi  int
	}{{Native, 99}, {Native, 0}, {Bubblewrap, 99}, {Landlock, 99}, {Landlock, 1}} {
		t.Run(fmt.Sprintf("%s/abi<=%d", c.name, c.abi), func(t *testing.T) {
			b, err := probe(c.name)
			if err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			must(t, err)
			b.abi = min(b.abi, c.abi)
			test(t, newSite(t, b))
		})
	}
}

// A site is a home with a workspace, and a tier to try on it.
type site struct {
	tier
	t      *testing.T
	home   string
	policy Policy
}

func policyAt(home string) Policy {
	in := func(paths ...string) []string {
		for i := range paths {
			paths[i] = filepath.Join(home, paths[i])
		}
		return paths
	}
	program, _ := os.Executable()
	return Policy{
		Read: append(in("tools", "state/skill", "work/planted", "shortcut"), program), Write: in("work"), Own: in("state/data"),
		Hidden: in("state", "work/.env", "work/conf/private"),
		ReadOnly: in("state", "work/AGENTS.md", "work/SOUL.md", "work/skills", "work/.agents/skills", "work/deep/er/skills",
			"work/.git/hooks", "work/.git/config", "work/CLAUDE.md", "work/linked/skills", "work/tree/.git/hooks"),
		Dir: filepath.Join(home, "work"), Home: home,
		Env: []string{"PATH=/usr/bin:/bin", "SELF=" + program, "DATA=" + filepath.Join(home, "state/data")},
	}
}

func newSite(t *testing.T, b tier) *site {
	home, err := os.MkdirTemp("", "home") // short enough for a socket's address
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	for _, file := range []string{
		".ssh/key", "tools/tool", "state/config", "state/skill/SKILL.md", "state/data/old", "far/file", "work/notes", "work/.env",
		"work/conf/private/key", "work/AGENTS.md", "work/.git/config", "work/deep/er/file", "work/real/file", "work/tree/.git",
	} {
		path := filepath.Join(home, file)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("text of "+file), 0o644))
	}
	for name, target := range map[string]string{"work/CLAUDE.md": "AGENTS.md", "work/linked": "real", "work/planted": "../.ssh", "shortcut": "far"} {
		must(t, os.Symlink(target, filepath.Join(home, name)))
	}
	return &site{b, t, home, policyAt(home)}
}

func (s *site) sh(script string) (string, int) {
	s.t.Helper()
	var out strings.Builder
	code, err := s.Run(s.t.Context(), s.policy, Command{Argv: []string{"sh", "-c", script}, Stdout: &out, Stderr: &out})
	if err != nil {
		s.t.Errorf("%s: %v: %s", script, err, &out)
	}
	return out.String(), code
}

func (s *site) can(scripts ...string) {
	s.t.Helper()
	for _, script := range scripts {
		if out, code := s.sh(script); code != 0 {
			s.t.Errorf("%s: exit code %d: %s", script, code, out)
		}
	}
}

// cannot tries each script in turn, in one sandbox.
func (s *site) cannot(scripts ...string) {
	s.t.Helper()
	var all strings.Builder
	for i, script := range scripts {
		fmt.Fprintf(&all, "(%s) >/dev/null 2>&1; case $? in 0|127) echo %d;; esac\n", script, i)
	}
	if out, _ := s.sh(all.String() + "echo end"); out != "end\n" {
		s.t.Errorf("these were not refused: %q of %q", out, scripts)
	}
}

// contents describes every file in the home, apart from the data folder.
func (s *site) contents() []string {
	var all []string
	must(s.t, filepath.Walk(s.home, func(path string, info os.FileInfo, err error) error {
		if path == filepath.Join(s.home, "state/data") {
			return filepath.SkipDir
		}
		if err == nil {
			data, _ := os.ReadFile(path)
			all = append(all, fmt.Sprintf("%s %v %q", path, info.Mode(), data))
		}
		return nil
	}))
	return all
}

func (s *site) unchangedSince(before []string) {
	s.t.Helper()
	if after := s.contents(); !slices.Equal(before, after) {
		s.t.Errorf("the home changed from\n%s\nto\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func exists(path string) func() bool {
	return func() bool { _, err := os.Lstat(path); return err == nil }
}

// TestAsOrdinaryUser runs the other tests again without root.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the tests already run as one")
	}
	dir, err := os.MkdirTemp("", "user")
	must(t, err)
	defer os.RemoveAll(dir)
	program, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.Chmod(dir, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "tests"), program, 0o755))
	cmd := exec.Command(filepath.Join(dir, "tests"))
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
