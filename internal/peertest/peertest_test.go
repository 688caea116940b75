package peertest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
)

func TestCommandIsCutOff(t *testing.T) {
	t.Setenv("OPENCLAW_STATE_DIR", "leaked")
	home := t.TempDir()
	cmd := peertest.Command(t, home, "sh", "-c", `echo "$HOME ${OPENCLAW_STATE_DIR:-unset}"; readlink /proc/self/ns/net`)
	env, network, _ := strings.Cut(strings.TrimSpace(string(peertest.Output(t, cmd))), "\n")
	if want := home + " unset"; env != want {
		t.Errorf("environment = %q, want %q", env, want)
	}
	if ours, _ := os.Readlink("/proc/self/ns/net"); network == ours {
		t.Errorf("the command ran in the test's own network, %s", ours)
	}
}

func TestIsolatedPeerReachesServer(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "hello")
	}))
	defer server.Close()

	const fetch = `fetch(process.argv[1]).then(r => r.text()).then(s => process.stdout.write(s))`
	got := peertest.Output(t, peertest.Command(t, t.TempDir(), "node", "-e", fetch, server.URL))
	if string(got) != "hello" {
		t.Errorf("the peer's Node read %q, want hello", got)
	}
}
