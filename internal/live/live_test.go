package live

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/skill"
)

func TestSubscribersHear(t *testing.T) {
	h := newHome(t)
	h.open(math.MaxInt)
	changed, cancel := h.live.Subscribe()
	defer cancel()

	h.skill(workspace+"/group/one", "New root.")
	h.hear(changed, offers("one", "New root."))
	h.skill(workspace+"/group/one", "Edited.", "metadata: {openclaw: {requires: {env: [A_TOKEN]}}}")
	h.hear(changed, not(offers("one", "New root.")))
	h.write(".openclaw/.env", "A_TOKEN=1")
	h.hear(changed, offers("one", "Edited."))

	h.write(".openclaw/parts/skills.json5", "{entries: {one: {enabled: false}}}")
	h.write(configFile, `{skills: {$include: "parts/skills.json5"}}`)
	h.hear(changed, not(offers("one", "Edited.")))
	h.write(".openclaw/parts/skills.json5", "{}")
	h.hear(changed, offers("one", "Edited."))

	h.skill(managed+"/two", "Gated.", "metadata: {openclaw: {requires: {anyBins: [tool, tool.exe]}}}")
	h.hear(changed, func(snap *catalog.Snapshot) bool { return len(snap.Skills) == 2 })
	h.write("bin/tool.exe", "")
	h.hear(changed, offers("two", "Gated."))

	h.live.SetRemotes([]*catalog.Remote{remote(h, "far")})
	h.hear(changed, offers("far", "Far."))
	h.live.SetRemotes(nil)
	h.hear(changed, not(offers("far", "Far.")))
}

func remote(h *home, name string) *catalog.Remote {
	text := []byte(skillText(name, "Far."))
	parsed, err := skill.Parse(text, name)
	h.must(err)
	return &catalog.Remote{
		Name: "mac", Host: catalog.Host{OS: "darwin", LookPath: func(string) string { return "" }},
		Skills: []catalog.RemoteSkill{{Skill: parsed, Text: text}},
	}
}

func TestSamePointerWhileNothingChanged(t *testing.T) {
	for _, watch := range []bool{true, false} {
		h := newHome(t)
		settings := fmt.Sprintf("{skills: {load: {watch: %v}}}", watch)
		h.write(configFile, settings)
		h.skill(workspace+"/one", "One.")
		first := h.open(math.MaxInt)
		h.write(workspace+"/one/notes.txt", "")
		h.write("bin/other", "")
		h.live.Rescan()
		if h.snapshot() != first {
			t.Errorf("watch %v: a new Snapshot, though no skill changed", watch)
		}
		if got := h.watches(); (got > 0) != watch {
			t.Errorf("watch %v: %d watches", watch, got)
		}
	}
}

func TestBrokenConfigKeepsTheLastGoodOne(t *testing.T) {
	h := newHome(t)
	h.skill(workspace+"/one", "One.")
	h.write(configFile, "{skills: {entries: {one: {enabled: false}}}}")
	h.open(math.MaxInt)
	fault := func(snap *catalog.Snapshot) int {
		return slices.IndexFunc(snap.Diagnostics, func(d skill.Diagnostic) bool { return d.Code == "config-broken" })
	}
	for _, broken := range []string{"{\nskills: ]", "{\nskills: {$include: 'later.json5'}}"} {
		h.write(configFile, broken)
		snap := h.snapshot()
		if i := fault(snap); i < 0 || snap.Diagnostics[i].Line != 2 || !snap.Skills[0].Disabled {
			t.Errorf("%q: disabled %v, diagnostics %v", broken, snap.Skills[0].Disabled, snap.Diagnostics)
		}
	}
	h.write(".openclaw/later.json5", "{}")
	if snap := h.snapshot(); fault(snap) >= 0 || snap.Skills[0].Disabled {
		t.Errorf("the mended config is not in use: %v", snap.Diagnostics)
	}
}

func TestSecretFileCounts(t *testing.T) {
	h := newHome(t)
	h.skill(workspace+"/one", "One.", "metadata: {openclaw: {primaryEnv: A_TOKEN, requires: {env: [A_TOKEN]}}}")
	h.write(configFile, `{secrets: {providers: {key: {source: "file", path: "~/key", mode: "singleValue"}}},
		skills: {entries: {one: {apiKey: {source: "file", provider: "key", id: "value"}}}}}`)
	before := h.open(math.MaxInt)
	h.write("key", "value")
	if ready := offers("one", "One."); ready(before) || !ready(h.snapshot()) {
		t.Error("eligibility did not follow the key's file")
	}
}

func TestSubfoldersOfASkillCostNoWatches(t *testing.T) {
	h := newHome(t)
	h.skill(workspace+"/one", "One.")
	for i := range 100 {
		h.write(fmt.Sprint(workspace, "/one/venv/lib/", i, "/x.py"), "")
	}
	h.open(math.MaxInt)
	if got := h.watches(); got < 2 || got > 6 { // the root, the skill, and parents of what may come
		t.Errorf("%d watches", got)
	}
}

func TestRunningOutOfWatches(t *testing.T) {
	h := newHome(t)
	for i := range 20 {
		h.skill(fmt.Sprint(workspace, "/s", i), "Old.")
	}
	h.open(10)
	for i := range 20 {
		if h.skill(fmt.Sprint(workspace, "/s", i), "New."); !offers(fmt.Sprint("s", i), "New.")(h.snapshot()) {
			t.Errorf("the edit of s%d does not show", i)
		}
	}
	if said := h.logged("cannot watch"); said != 1 || h.watches() != 0 {
		t.Errorf("said so %d times, and kept %d watches", said, h.watches())
	}
}

func TestOverflowRescans(t *testing.T) {
	h := newHome(t)
	h.skill(workspace+"/one", "Old.")
	h.open(math.MaxInt)
	changed, cancel := h.live.Subscribe()
	defer cancel()
	h.live.mu.Lock()
	for i := range maxPending {
		h.live.watcher.push(fmt.Sprint(i))
	}
	h.skill(workspace+"/one", "New.")
	h.live.watcher.push("one too many")
	h.live.mu.Unlock()
	h.hear(changed, offers("one", "New."))
	if h.logged("rescanning") == 0 {
		t.Error("no rescan")
	}
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	h := newHome(t)
	h.skill(workspace+"/one", "One.")
	h.open(math.MaxInt)
	var readers sync.WaitGroup
	churn := func(from, to int) (heap uint64, descriptors int) {
		for i := from; i < to; i++ {
			readers.Go(func() {
				if snap, err := h.live.Snapshot(""); err != nil || !strings.Contains(snap.Prompt().Text, "One.") {
					t.Errorf("a reader lost the skill: %v", err)
				}
			})
			h.skill(fmt.Sprint(workspace, "/s", i), strings.Repeat("Long. ", 1000))
			h.must(os.RemoveAll(h.path(fmt.Sprint(workspace, "/s", i-1))))
			h.live.Rescan()
		}
		readers.Wait()
		h.live.Rescan()
		h.mu.Lock()
		h.log.Reset()
		h.mu.Unlock()
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		files, _ := os.ReadDir("/proc/self/fd") // none elsewhere than on Linux
		return stats.HeapAlloc, len(files)
	}
	heap, descriptors := churn(0, 20)
	laterHeap, laterDescriptors := churn(20, 320)
	if laterHeap > heap+1<<20 || laterDescriptors > descriptors+2 || h.watches() > 7 {
		t.Errorf("heap %d to %d, descriptors %d to %d, %d watches", heap, laterHeap, descriptors, laterDescriptors, h.watches())
	}
}
