package mcp

import (
	"fmt"
	"sync"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/run"
)

// A view is what is worked out from one Snapshot, each part when first needed.
type view struct {
	snap   *catalog.Snapshot
	runner *run.Runner

	index    func() *catalog.Index
	visible  func() table[*catalog.Entry] // to the model, by name
	commands func() table[*catalog.Entry] // by slash command
	tools    func() table[tool]
	folders  func() map[string]bool // of every skill, offered or not
}

func newView(snap *catalog.Snapshot) *view {
	v := &view{snap: snap, runner: run.New(snap), index: sync.OnceValue(snap.Index)}
	v.visible = v.entries(func(e *catalog.Entry) (string, bool) { return e.Name, e.ModelVisible })
	v.commands = v.entries(func(e *catalog.Entry) (string, bool) { return e.Command, e.CommandVisible })
	v.tools = sync.OnceValue(v.listTools)
	v.folders = sync.OnceValue(func() map[string]bool {
		folders := make(map[string]bool, len(snap.Skills))
		for _, e := range snap.Skills {
			folders[e.Dir] = true
		}
		return folders
	})
	return v
}

func (v *view) entries(key func(*catalog.Entry) (string, bool)) func() table[*catalog.Entry] {
	return sync.OnceValue(func() (t table[*catalog.Entry]) {
		for _, e := range v.snap.Skills {
			if k, ok := key(e); ok {
				t = append(t, row[*catalog.Entry]{k, e})
			}
		}
		return t.sorted()
	})
}

// forModel finds a skill that the model may use. Any other gets the answer of one that does not exist.
func (v *view) forModel(name string) (*catalog.Entry, error) {
	if e, err := v.snap.Lookup(name); err == nil && e.ModelVisible {
		return e, nil
	}
	return nil, fmt.Errorf("no skill %q is available: search with %s", name, findTool)
}
