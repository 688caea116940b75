package audit

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/knack-skills/knack/audit/internal/rule"
)

var update = flag.Bool("update", false, "rewrite docs/audit-rules.md, and record a new RulesVersion")

func skillOf(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{"SKILL.md": {Data: []byte("---\nname: demo\ndescription: Keeps notes.\n---\n")}}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	return fsys
}

func TestRuleExamples(t *testing.T) {
	for _, r := range rule.All() {
		if len(r.Flags) == 0 || len(r.Passes) == 0 {
			t.Errorf("%s needs examples of both kinds", r.ID)
		}
		for i, example := range slices.Concat(r.Flags, r.Passes) {
			found := Scan(t.Context(), skillOf(example), Options{Strict: r.Strict}).Findings
			got := slices.ContainsFunc(found, func(f Finding) bool { return f.Rule == r.ID && (f.Counts() || i < len(r.Flags)) })
			if got != (i < len(r.Flags)) {
				t.Errorf("%s: flagged is %v for %.150q", r.ID, got, example)
			}
		}
	}
}

func TestRuleListAndVersionAreCurrent(t *testing.T) {
	var list strings.Builder
	var threat rule.Threat
	for _, r := range rule.All() {
		if r.Threat != threat {
			threat = r.Threat
			fmt.Fprintf(&list, "\n## %s\n\n| Rule | Severity | Finds | What to do |\n|---|---|---|---|\n", threat)
		}
		severity, cell := r.Severity.String(), strings.NewReplacer("|", `\|`, "<", "&lt;").Replace
		if r.Strict {
			severity += ", strict only"
		}
		fmt.Fprintf(&list, "| `%s` | %s | %s | %s |\n", r.ID, severity, cell(r.Title), cell(r.Fix))
	}
	// A version's hash is written once, so changed rules need a new version.
	hash, hashPath := fmt.Sprintf("%x\n", sha256.Sum256([]byte(list.String()))), fmt.Sprintf("testdata/rules-v%d.sha256", RulesVersion)
	page := "# Audit rules\n\nMade from the rule table by `go test ./audit -update`. Context can move a severity: see [Auditing](auditing.md).\n" + list.String()
	for path, want := range map[string]string{hashPath: hash, "../docs/audit-rules.md": page} {
		got, err := os.ReadFile(path)
		if *update && (path != hashPath || err != nil) {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if string(got) != want {
			t.Errorf("%s is stale: raise RulesVersion and run go test ./audit -update", path)
		}
	}
}
