package skill

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/peertest"
)

func TestOpenClawReadsFixedFilesAsMeant(t *testing.T) {
	home := t.TempDir()
	cmd := peertest.Command(t, home, "openclaw", "skills", "list", "--json")
	for name, slip := range slips {
		changes, err := Fix(folder(FileName, slip.file), "demo")
		if err != nil {
			t.Fatal(err)
		}
		name = strings.ReplaceAll(name, " ", "_")
		dir := filepath.Join(home, ".openclaw", "workspace", "skills", name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		file := strings.Replace(string(changes[0].After), "demo", name, 1)
		if err := os.WriteFile(filepath.Join(dir, FileName), []byte(file), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var listing struct {
		Skills []struct {
			Name, Description string
			Eligible          bool
		}
	}
	if err := json.Unmarshal(peertest.Output(t, cmd), &listing); err != nil {
		t.Fatal(err)
	}
	listed := 0
	for _, s := range listing.Skills {
		if slip, ours := slips[strings.ReplaceAll(s.Name, "_", " ")]; ours {
			if listed++; s.Description != slip.description || s.Eligible != (slip.gates == "") {
				t.Errorf("OpenClaw read %+v", s)
			}
		}
	}
	if listed != len(slips) {
		t.Errorf("OpenClaw lists %d of %d", listed, len(slips))
	}
}
