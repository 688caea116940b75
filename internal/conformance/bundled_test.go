//go:build unix

package conformance

import (
	"os"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/knack-skills/knack/internal/peertest"
)

type listing struct {
	Skills []struct {
		Name, Description, Source string
		Eligible, ModelVisible    bool
	}
	Diagnostics []diagnostic
}

func TestEmbeddedSkillsAreReadyAnywhere(t *testing.T) {
	c := testCase{home: emptyHome(t), Env: map[string]string{"PATH": ""}}
	got := decode[listing](t, c.run(t, "skills", "list", "--json"))
	if len(got.Skills) < 4 || len(got.Diagnostics) > 0 {
		t.Errorf("got %+v, want four skills or more and no diagnostics", got)
	}
	for _, skill := range got.Skills {
		if !skill.ModelVisible || utf8.RuneCountInString(skill.Description) >= 160 {
			t.Errorf("%+v: want it offered, with a description under 160 characters", skill)
		}
		file := decode[struct{ FilePath string }](t, c.run(t, "skills", "info", skill.Name, "--json")).FilePath
		c.run(t, "skills", "validate", os.Expand(file, func(string) string { return c.home }))
	}
}

func TestListsWhatInstalledOpenClawLists(t *testing.T) {
	home := emptyHome(t)
	list := func(program string) listing {
		return decode[listing](t, peertest.Output(t, peertest.Command(t, home, program, "skills", "list", "--json")))
	}
	if diff := cmp.Diff(list("openclaw").Skills, list(knack(t)).Skills); diff != "" {
		t.Errorf("-openclaw +knack:\n%s", diff)
	}
}
