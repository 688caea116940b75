package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func matchNames(matches []Match) string {
	var names []string
	for _, m := range matches {
		names = append(names, m.Name)
	}
	return strings.Join(names, " ")
}

func TestFindCoversWhatTheModelMayUse(t *testing.T) {
	h := newHome(t)
	h.config("{skills: {limits: {maxSkillsInPrompt: 1}, entries: {off: {enabled: false}}}}")
	h.skill(workspaceRoot+"/listed", "license: proprietary")
	h.skill(workspaceRoot + "/off")
	h.skill(workspaceRoot+"/hidden", "disable-model-invocation: true")
	h.write("bundled/listed/SKILL.md", "---\nname: listed\ndescription: Shadowed.\n---\n")
	h.write("bundled/cut/SKILL.md", "\ufeff---\r\nname: cut\r\ndescription: Sail.\r\n---\r\nMind the tides.\r\n")
	h.write("bundled/units/index.js", "")
	h.write("bundled/units/manifest.json", `{"name": "units", "version": "1.0.0", "description": "Convert.",
		"tools": [{"name": "toCelsius", "description": "Change a temperature."}]}`)
	snap := h.load()
	index := snap.Index()

	for query, want := range map[string]string{
		"listed":      "listed",
		"tide":        "cut",
		"celsius":     "units",
		"temperature": "units",
		"off":         "",
		"hidden":      "",
		"shadowed":    "",
		"proprietary": "",
	} {
		matches := snap.Find(query, 0)
		if got := matchNames(matches); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
		if indexed := index.Find(query, 0); !slices.Equal(matches, indexed) {
			t.Errorf("%q: Find gives %v, the index %v", query, matches, indexed)
		}
	}
}

func TestFindAfterTheFileIsGone(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/tide-table")
	snap := h.load()
	h.must(os.Remove(snap.Skills[0].Path()))
	if got := matchNames(snap.Find("tides", 0)); got != "tide-table" {
		t.Errorf("found %q, want the skill by its name", got)
	}
}
