package mcp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
)

// TestTypeScriptClient runs testdata/client.mts, which holds the assertions, against the real binary.
func TestTypeScriptClient(t *testing.T) {
	modules := filepath.Join(peertest.Dir(t), "node_modules")
	dir := t.TempDir()
	knack, client := filepath.Join(dir, "knack"), filepath.Join(dir, "client.mts")
	peertest.Output(t, exec.CommandContext(t.Context(), "go", "build", "-o", knack, "../../cmd/knack"))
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
