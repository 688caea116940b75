package hubtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/hubtest"
	"github.com/knack-skills/knack/internal/peertest"
)

// The real clients check replies strictly, so this tests hub's wire types too.
func TestRealClients(t *testing.T) {
	if !peertest.Isolated(t) {
		return
	}
	r, home := hubtest.Start(t), t.TempDir()
	r.AddToken("clh_test", "al")
	r.AnswerDevice("clh_test")
	r.Add(hubtest.Release{Ref: "@al/demo"})
	r.Add(hubtest.Release{Ref: "skills-sh:acme/tools/kit"})
	run := func(want, line string) {
		t.Helper()
		words := strings.Fields(line)
		cmd := peertest.Command(t, home, words[0], words[1:]...)
		cmd.Env = append(append(cmd.Env, r.Env()...), "CLAWHUB_SITE="+r.URL)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v, want %q in:\n%s", line, err, want, out)
		}
	}
	run("WDJB-MJHT", "clawhub login")
	run("demo", "clawhub search demo")
	run("1.0.0", "clawhub inspect @al/demo --versions --files")
	run("sourceFingerprint", "clawhub skill verify @al/demo")
	run("kit", "clawhub install skills-sh:acme/tools/kit --workdir ch")
	run("demo", "clawhub install demo --workdir ch")
	run("demo", "openclaw skills install @al/demo")

	r.Add(hubtest.Release{Ref: "@al/demo", Version: "1.1.0"})
	run("demo", "clawhub update demo --workdir ch")
	run("demo", "openclaw skills update --all")
	for _, workdir := range []string{"ch", ".openclaw/workspace"} {
		data, err := os.ReadFile(filepath.Join(home, workdir, "skills/demo/SKILL.md"))
		if !strings.Contains(string(data), "version 1.1.0") {
			t.Errorf("%s was not updated: %s, %v", workdir, data, err)
		}
	}
}
