package live

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
)

var seeds = flag.Uint64("seeds", 4, "sequences of file operations to try in each mode")

func TestEqualsAFreshLoad(t *testing.T) {
	for mode, maxWatches := range map[string]int{"watched": math.MaxInt, "running out": 14, "unwatched": 0} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(mode, seed), func(t *testing.T) {
				t.Parallel()
				h := newHome(t)
				m := &meddler{home: h, Rand: rand.New(rand.NewPCG(seed, 1))}
				first := h.open(maxWatches)
				earlier, asItWas := first, h.dump(first)
				for range 60 {
					for range 1 + m.IntN(5) {
						m.meddle()
					}
					want, deadline := h.fresh(), time.Now().Add(patience/4)
					for got := h.dump(h.snapshot()); got != want; got = h.dump(h.snapshot()) {
						if maxWatches == 0 || time.Now().After(deadline) {
							t.Fatalf("after\n%s\n%s", strings.Join(m.done, "\n"), udiff.Unified("fresh", "live", want, got))
						}
						time.Sleep(time.Millisecond)
					}
					if h.dump(earlier) != asItWas {
						t.Fatal("an earlier Snapshot changed")
					}
					earlier = h.snapshot()
					asItWas = h.dump(earlier)
				}
			})
		}
	}
}

// A meddler does random things to a home. Many fail, which is part of the variety.
type meddler struct {
	*home
	*rand.Rand
	done []string
}

func (m *meddler) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *meddler) folder() string {
	dir := m.pick(workspace, workspace, managed, managed, ".agents/skills", "extra/skills", "elsewhere/skills")
	for range []int{0, 1, 1, 1, 1, 2, 2, 3}[m.IntN(8)] {
		dir += "/" + m.pick("a", "b", "c")
	}
	return dir
}

func (m *meddler) text() string {
	if m.IntN(10) == 0 {
		return "---\nname: [\n"
	}
	return skillText(m.pick("a", "B", "b", "é", "help", "z-1", "z_1", "y", "x"), fmt.Sprint("Version ", m.IntN(1000)),
		m.pick("x: y", `metadata: {openclaw: {requires: {bins: [tool]}}}`, `metadata: {openclaw: {requires: {env: [A_TOKEN]}}}`))
}

func (m *meddler) meddle() {
	a, b, spare := m.folder(), m.folder(), fmt.Sprint("spare", len(m.done))
	move := func(from, to string) { _ = os.Rename(m.path(from), m.path(to)) }
	put := func(name, content string) { _ = m.put(name, content) }
	op := m.pick("edit", "edit", "edit", "edit", "save", "swap", "move", "move", "remove", "unskill", "remake", "bounce",
		"parent", "link", "link", "file link", "origin", "tool", "program", "config", "include", "env")
	m.done = append(m.done, fmt.Sprint(op, " ", a, " ", b))
	switch op {
	case "edit":
		put(a+"/SKILL.md", m.text())
	case "save":
		put(a+"/.SKILL.md.tmp", m.text())
		move(a+"/.SKILL.md.tmp", a+"/SKILL.md")
	case "swap":
		put(spare+m.pick("", "/a", "/a/b")+"/SKILL.md", m.text())
		move(a, spare+"-old")
		move(spare, a)
	case "move":
		move(a, b)
	case "remove":
		_ = os.RemoveAll(m.path(a))
	case "unskill":
		_ = os.Remove(m.path(a + "/SKILL.md"))
	case "remake":
		_ = os.RemoveAll(m.path(a))
		put(a+"/SKILL.md", m.text())
	case "bounce":
		move(a, spare)
		move(spare, a)
	case "parent":
		parent := m.pick("extra", "elsewhere", ".agents", ".openclaw/workspace")
		move(parent, spare)
		put(parent+"/skills/a/a/SKILL.md", m.text())
	case "link":
		_ = os.MkdirAll(m.path(path.Dir(a)), 0o755)
		_ = os.Remove(m.path(a))
		_ = os.Symlink(m.path(b), m.path(a))
	case "file link":
		put(a+"/.docs/text.md", m.text())
		if m.IntN(2) == 0 {
			_ = os.Remove(m.path(a + "/SKILL.md"))
			_ = os.Symlink(".docs/text.md", m.path(a+"/SKILL.md"))
		}
	case "origin":
		put(a+"/.openclaw/source-origin.json", fmt.Sprintf(`{"slug": %q}`, m.pick("a", "b")))
	case "tool":
		put(a+"/manifest.json", `{"name": "t", "description": "T.", "tools": [{"name": "t", "description": "T."}]}`)
		put(b+"/index.js", "")
	case "program":
		put("bin/tool", "")
		_ = os.Chmod(m.path("bin/tool"), []os.FileMode{0o644, 0o755}[m.IntN(2)])
	case "config":
		put(".openclaw/entries.json5", "{}")
		put(configFile, fmt.Sprintf(`{skills: {entries: {$include: "entries.json5"}, limits: {%s}, load: {watch: %v, extraDirs: [%s], allowSymlinkTargets: [%s]}}}`,
			m.pick("", "", "maxCandidatesPerRoot: 2", "maxSkillsLoadedPerSource: 1"), m.IntN(6) > 0,
			m.pick("", `"~/extra/skills"`, `"~/extra", "~/.openclaw/skills/a"`), m.pick("", `"~/elsewhere"`)))
	case "include":
		put(".openclaw/entries.json5", fmt.Sprintf("{%s: {enabled: false}}", m.pick("a", "b", "x")))
	case "env":
		put(".openclaw/.env", m.pick("", "A_TOKEN=1"))
	}
}
