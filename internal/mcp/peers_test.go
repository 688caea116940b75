package mcp_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
)

// build compiles knack into a new folder.
func build(t *testing.T) (knack string) {
	t.Helper()
	knack = filepath.Join(t.TempDir(), "knack")
	peertest.Output(t, exec.CommandContext(t.Context(), "go", "build", "-o", knack, "../../cmd/knack"))
	return knack
}

func TestOpenClawConnects(t *testing.T) {
	peertest.Dir(t)
	home := t.TempDir()
	peertest.Output(t, peertest.Command(t, home, "openclaw", "mcp", "add", "knack", "--command", build(t), "--arg", "mcp"))
	if out := peertest.Output(t, peertest.Command(t, home, "openclaw", "mcp", "probe", "knack")); !bytes.Contains(out, []byte("knack: 3 tools, resources, prompts")) {
		t.Errorf("the probe printed %s", out)
	}
}

// TestTypeScriptClient runs testdata/client.mts, which holds the assertions, against the real binary.
func TestTypeScriptClient(t *testing.T) {
	modules := filepath.Join(peertest.Dir(t), "node_modules")
	dir := t.TempDir()
	knack, client := build(t), filepath.Join(dir, "client.mts")
	source, err := os.ReadFile("testdata/client.mts")
	must(t, err)
	must(t, os.WriteFile(client, source, 0o644))
	must(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))

	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			if out := peertest.Output(t, peertest.Command(t, newHome(t), "node", client, knack, transport)); string(out) != "passed\n" {
				t.Errorf("the client printed %q", out)
			}
		})
	}
}
