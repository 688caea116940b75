// Package peertest runs the real openclaw, clawhub and skills programs from tests.
//
// The peers are taken from the folder in KNACK_PEERS, which scripts/install-peers fills, and
// always run through scripts/with-peers, so they can reach nothing but loopback. Without
// KNACK_PEERS a test is skipped, except under CI, where it fails.
package peertest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// namespaceVar is set by scripts/with-peers to the network namespace that it made.
const namespaceVar = "KNACK_PEERS_NETNS"

// packageDir is the folder of the package under test, noted before any test can leave it.
var packageDir, _ = os.Getwd()

// Dir returns the folder that holds the peers.
func Dir(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("KNACK_PEERS")
	switch {
	case dir == "" && os.Getenv("CI") != "":
		t.Fatal("KNACK_PEERS is unset, and CI must test against the real peers: see .ci/run")
	case dir == "":
		t.Skip("needs the real peers: run scripts/install-peers DIR and set KNACK_PEERS=DIR")
	case !filepath.IsAbs(dir):
		t.Fatalf("KNACK_PEERS is %q: give an absolute path, as each package is tested in its own folder", dir)
	}
	return dir
}

// Command returns a command that runs a peer, or any program that needs them on its PATH, with
// home as its HOME and working directory. It inherits only PATH: append to Env for more.
//
// The command gets a network of its own, unless the test is [Isolated].
func Command(t testing.TB, home, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := withPeers(t, name, args...)
	cmd.Dir = home
	cmd.Env = []string{
		"HOME=" + home,
		"TMPDIR=" + t.TempDir(),
		"PATH=" + os.Getenv("PATH"),
		namespaceVar + "=" + os.Getenv(namespaceVar),
	}
	return cmd
}

// Output runs cmd and returns its standard output. It ends the test if cmd fails.
func Output(t testing.TB, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return out
}

// Isolated reports whether the test shares a loopback-only network with the commands that it
// starts, so that they can reach its servers. If not, it runs the test again in such a network,
// takes over its result, and returns false:
//
//	if !peertest.Isolated(t) {
//		return
//	}
//	server := httptest.NewServer(handler)
func Isolated(t *testing.T) bool {
	t.Helper()
	if ns, err := os.Readlink("/proc/self/ns/net"); err == nil && ns == os.Getenv(namespaceVar) {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := withPeers(t, self, "-test.v", "-test.run="+only)
	cmd.Dir = packageDir
	out, err := cmd.CombinedOutput()
	t.Logf("in the peers' network:\n%s", out)
	switch {
	case err != nil:
		t.Fatal(err)
	case bytes.Contains(out, []byte("--- SKIP: "+t.Name()+" (")):
		t.SkipNow()
	case !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" (")):
		t.Fatal("the test did not run")
	}
	return false
}

func withPeers(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	args = append([]string{Dir(t), name}, args...)
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		script := filepath.Join(dir, "scripts", "with-peers")
		if _, err := os.Stat(script); err == nil {
			return exec.CommandContext(t.Context(), script, args...)
		}
	}
	t.Fatalf("no scripts/with-peers above %s", packageDir)
	return nil
}
