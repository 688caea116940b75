package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
	"github.com/knack-skills/knack/internal/registry/server"
)

func TestRealClients(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	s := start(t, server.Options{})
	script, err := filepath.Abs("../../../scripts/real-clients.sh")
	must(t, err)
	out, err := peertest.Command(t, t.TempDir(), script, s.url, s.token("al")).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "21 passed, 0 failed") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestVercelInstallsFromTheIndex(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	s := start(t, server.Options{})
	al := s.client("al")
	s.publish(al, "tea-notes", "1.0.0", map[string]string{"references/green.md": "Cooler water.\n"})
	s.publish(al, "coffee-notes", "1.0.0", nil)

	for _, from := range []string{"", "/al", "/al/skills/tea-notes"} {
		home := t.TempDir()
		peertest.Output(t, peertest.Command(t, home, "skills", "add", s.url+from, "--skill", "tea-notes", "--agent", "claude-code", "--copy", "--yes"))
		for name, want := range map[string]string{"SKILL.md": skillText("tea-notes", "1.0.0"), "references/green.md": "Cooler water.\n"} {
			if got, err := os.ReadFile(filepath.Join(home, ".claude/skills/tea-notes", name)); string(got) != want {
				t.Errorf("from %q: %s holds %q (%v)", from, name, got, err)
			}
		}
	}
}
