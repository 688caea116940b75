package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/knack-skills/knack/internal/hubtest"
	"github.com/knack-skills/knack/internal/peertest"
)

func TestSearchJSONMatchesOpenClaw(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	r, home := hubtest.Start(t), t.TempDir()
	r.Add(hubtest.Release{Ref: "@al/pdf", Summary: "Fills <forms>"})
	r.Add(hubtest.Release{Ref: "skills-sh:acme/tools/pdf-kit"})
	for _, line := range []string{"skills search pdf --limit 5 --json", "skills search --json"} {
		var docs [2]struct{ Results []map[string]any }
		for i, program := range []string{"openclaw", "knack"} {
			cmd := peertest.Command(t, home, program, strings.Fields(line)...)
			cmd.Env = append(cmd.Env, r.Env()...)
			if err := json.Unmarshal(peertest.Output(t, cmd), &docs[i]); err != nil || len(docs[i].Results) != 2 {
				t.Fatalf("%s %s: %v, %v", program, line, docs[i], err)
			}
		}
		if diff := cmp.Diff(docs[0], docs[1]); diff != "" {
			t.Errorf("%s (-openclaw +knack):\n%s", line, diff)
		}
	}
}
