package mcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/skill"
)

func TestSkillOnANodeIsServedButNotRun(t *testing.T) {
	home := newHome(t)
	must(t, os.WriteFile(filepath.Join(home, ".openclaw/openclaw.json"), []byte("{}"), 0o600)) // no allowlist
	dir := inWorkspace(home, "skills/dimmer")
	must(t, os.MkdirAll(dir, 0o755))
	for name, content := range map[string]string{
		"SKILL.md":      "---\nname: dimmer\ndescription: Dim the lamp\nmetadata: {openclaw: {requires: {bins: [lampctl]}}}\n---\nDim it.\n",
		"dim.sh":        "echo dimmed\n",
		"manifest.json": `{"name":"dimmer","version":"1.0.0","description":"Dim","tools":[{"name":"dim","description":"Dim"}]}`,
		"index.js":      "exports.dim = () => 'dimmed'\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	text := []byte("---\nname: lamp\ndescription: Switch the lamp\n---\nSwitch it.\n")
	lamp, err := skill.Parse(text, "lamp")
	must(t, err)
	s := connect(t, home, nil, &catalog.Remote{
		Name: "far", Host: catalog.Host{OS: "linux", LookPath: func(name string) string { return "/bin/" + name }},
		Skills: []catalog.RemoteSkill{{Skill: lamp, Text: text}},
	})
	for _, c := range []struct {
		tool  string
		args  args
		want  string
		fails bool
	}{
		{"read_skill", args{"name": "lamp"}, "Switch it.", false},
		{"read_skill", args{"name": "lamp", "path": "SKILL.md"}, "Switch it.", false},
		{"read_skill", args{"name": "lamp", "path": "on.sh"}, "are on node far", true},
		{"read_skill", args{"name": "dimmer", "path": "dim.sh"}, "echo dimmed", false},
		{"run_skill_script", args{"name": "lamp", "path": "on.sh"}, "runs on node far", true},
		{"run_skill_script", args{"name": "dimmer", "path": "dim.sh"}, "runs on node far", true},
		{"dimmer__dim", args{}, "runs on node far", true},
	} {
		if got, failed := s.call(c.tool, c.args); failed != c.fails || !strings.Contains(got[0], c.want) {
			t.Errorf("%s %v gave %q, failed: %v", c.tool, c.args, got, failed)
		}
	}
	if !s.serves("skill://lamp/SKILL.md") {
		t.Error("the node's skill is not a resource")
	}
}
