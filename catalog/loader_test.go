package catalog

import "testing"

// silentWatcher promises to report every change, and leaves that to the test.
type silentWatcher struct{}

func (silentWatcher) Add(string) bool { return true }
func (silentWatcher) Remove(string)   {}

func TestLoaderReadsOnlyWhatChanged(t *testing.T) {
	h := newHome(t)
	h.skill(workspaceRoot + "/one")
	h.skill(workspaceRoot + "/two")
	cfg, ld := h.load().Config, NewLoader(silentWatcher{})
	emoji := func() string {
		snap, err := ld.Load(cfg, Options{})
		h.must(err)
		return snap.Skills[0].Emoji + snap.Skills[1].Emoji
	}
	emoji()
	h.skill(workspaceRoot+"/one", "metadata: {openclaw: {emoji: a}}")
	h.skill(workspaceRoot+"/two", "metadata: {openclaw: {emoji: b}}")
	if ld.Changed(h.path(workspaceRoot + "/one/SKILL.md")); emoji() != "a" {
		t.Errorf("got %q, want only the reported edit", emoji())
	}
	if ld.Rescan(); emoji() != "ab" {
		t.Errorf("got %q after a rescan, want both edits", emoji())
	}
}
