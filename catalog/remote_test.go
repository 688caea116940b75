package catalog

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/knack-skills/knack/skill"
)

func (h *testHome) remote(name, os string, programs []string, texts ...string) *Remote {
	r := &Remote{Name: name, Host: Host{OS: os, LookPath: func(program string) string {
		if slices.Contains(programs, program) {
			return "/bin/" + program
		}
		return ""
	}}}
	for _, text := range texts {
		parsed, err := skill.Parse([]byte(text), "unnamed")
		h.must(err)
		r.Skills = append(r.Skills, RemoteSkill{parsed, []byte(text)})
	}
	return r
}

func TestRemotes(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/anywhere")
	h.skill(workspaceRoot+"/notes", "metadata: {openclaw: {os: [darwin], requires: {bins: [memo]}}}")
	h.skill(workspaceRoot+"/second", "metadata: {openclaw: {requires: {anyBins: [none, probe]}}}")
	h.skill(workspaceRoot+"/split", "metadata: {openclaw: {requires: {bins: [memo, probe]}}}")
	h.skill(workspaceRoot+"/keyless", "metadata: {openclaw: {requires: {bins: [memo], env: [A_TOKEN]}}}")
	snap, err := Load(h.load().Config, Options{Remotes: []*Remote{
		h.remote("<mac>", "darwin", []string{"memo"},
			"---\nname: anywhere\ndescription: Theirs.\n---\n",
			"---\nname: own\ndescription: Own.\n---\nRun {baseDir}/go.\n",
			"---\nname: tied\ndescription: Tied.\nmetadata: {openclaw: {requires: {bins: [probe]}}}\n---\n"),
		h.remote("box", "linux", []string{"probe"}),
	}})
	h.must(err)
	for name, want := range map[string]struct {
		node     string
		eligible bool
	}{
		"anywhere": {"", true}, "notes": {"<mac>", true}, "second": {"box", true}, "split": {"", false},
		"keyless": {"<mac>", false}, "own": {"<mac>", true}, "tied": {"<mac>", false},
	} {
		if e := snap.byName[name]; e.Node != want.node || e.Eligible != want.eligible {
			t.Errorf("%s: node %q, eligible %v, want %v", name, e.Node, e.Eligible, want)
		}
	}
	if got := snap.byName["notes"].Gates[1].Seen; got != "/bin/memo on node <mac>" {
		t.Errorf("seen %q", got)
	}
	if got := snap.Info(snap.byName["notes"]).Node; got != "<mac>" {
		t.Errorf("info names the node %q", got)
	}
	if steps := snap.Why("tied").Steps; !slices.ContainsFunc(steps, func(s Step) bool { return s.Fix == "put probe on the PATH of node <mac>" }) {
		t.Errorf("why: %+v", steps)
	}
	const listed = "<location>node://%3Cmac%3E/skills/own/SKILL.md</location>\n" +
		"    <location_note>Run this skill's commands on node &lt;mac&gt;.</location_note>\n"
	if prompt := snap.Prompt().Text; !strings.Contains(prompt, listed) {
		t.Errorf("prompt:\n%s", prompt)
	}
	own := snap.byName["own"]
	if body, err := own.Body(); err != nil || body != "Run node://%3Cmac%3E/skills/own/go." {
		t.Errorf("body %q, %v", body, err)
	}
	if data, err := fs.ReadFile(own.FS(), own.File); err != nil || !strings.Contains(string(data), "Own.") {
		t.Errorf("file %q, %v", data, err)
	}
}
