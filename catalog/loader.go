package catalog

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/stamp"
	"github.com/knack-skills/knack/internal/text"
)

// A Loader takes one Snapshot after another, and reads again only the folders
// that changed. Agents share the roots that they have in common.
//
// The zero value is ready, and finds changes by the times and sizes of files.
// It is not safe for concurrent use, though its Snapshots are.
type Loader struct {
	watcher Watcher
	cfg     *config.Config
	roots   map[Root]*memory
	fresh   map[Root]bool     // walked since the config last changed
	last    map[string]*build // by agent
}

// A Watcher spares a [Loader] from checking every folder on every load.
type Watcher interface {
	// Add is called before a folder is read, from several goroutines at once.
	// True promises a call of [Loader.Changed] for each change in the folder.
	Add(dir string) bool
	// Remove is called once no root holds the folder.
	Remove(dir string)
}

// NewLoader returns a Loader that relies on w.
func NewLoader(w Watcher) *Loader { return &Loader{watcher: w} }

// Changed tells the Loader that a file or folder was made, changed or removed.
func (ld *Loader) Changed(path string) {
	for _, m := range ld.roots {
		m.forget(path)
		m.forget(filepath.Dir(path))
	}
}

// Unwatch ends the reliance on the Watcher: from now on every load checks every folder.
func (ld *Loader) Unwatch() {
	ld.watcher = nil
	for _, m := range ld.roots {
		m.watcher, m.polled = nil, nil
		for _, r := range m.records {
			r.unwatch()
			m.polled = append(m.polled, r)
		}
	}
}

// Rescan looks for the changes that the Watcher missed. The next load shows them.
func (ld *Loader) Rescan() {
	for _, m := range ld.roots {
		m.verify()
	}
	for _, b := range ld.last {
		b.doubted = true
	}
}

// Load returns what [Load] would. While nothing has changed, and cfg and opts
// hold the same pointers, that is the agent's previous Snapshot.
func (ld *Loader) Load(cfg *config.Config, opts Options) (*Snapshot, error) {
	agent, err := chooseAgent(cfg, opts)
	if err != nil {
		return nil, err
	}
	ld.configure(cfg)
	scans := map[Root]*scan{}
	scanOnce := func(root Root) *scan {
		if scans[root] == nil {
			scans[root] = ld.scan(root)
		}
		return scans[root]
	}
	last := ld.last[agent.ID]
	sameSetup := last != nil && last.cfg == cfg && last.opts.Host == opts.Host
	sameMachine := sameSetup && !last.doubted && !last.stamps.Stale()
	sameFiles := sameSetup && slices.Equal(last.opts.Remotes, opts.Remotes) &&
		slices.EqualFunc(last.snap.Roots, last.scans, func(root Root, s *scan) bool { return scanOnce(root) == s })
	if sameFiles && sameMachine && last.secretsHold() {
		return last.snap, nil
	}

	b := newBuild(cfg, agent, opts, new(stamp.Set))
	if sameMachine {
		b.host, b.programs, b.stamps = last.host, last.programs, last.stamps
	} else {
		b.stampPlugins()
	}
	if last != nil {
		b.order = last.snap.Skills
	}
	b.run(func(root Root) *scan {
		if root.Source.Shipped() { // choosing the roots may just have unpacked it again
			return ld.scan(root)
		}
		return scanOnce(root)
	})
	if sameFiles && slices.Equal(b.snap.Roots, last.snap.Roots) && slices.Equal(b.snap.Diagnostics, last.snap.Diagnostics) &&
		reflect.DeepEqual(b.snap.Skills, last.snap.Skills) {
		b.snap = last.snap
	}
	b.order, ld.last[agent.ID] = nil, b
	ld.dropUnusedRoots()
	return b.snap, nil
}

func (ld *Loader) configure(cfg *config.Config) {
	if ld.cfg == nil {
		ld.roots, ld.last = map[Root]*memory{}, map[string]*build{}
	}
	if ld.cfg == cfg {
		return
	}
	ld.cfg, ld.fresh = cfg, map[Root]bool{}
	for id := range ld.last {
		if _, err := cfg.Agent(id); err != nil {
			delete(ld.last, id)
		}
	}
}

func (ld *Loader) scan(root Root) *scan {
	m := ld.roots[root]
	if m == nil {
		m = &memory{watcher: ld.watcher, records: map[string]*record{}}
		ld.roots[root] = m
	}
	s, dropped := m.refresh(root, ld.cfg.Skills, !ld.fresh[root])
	ld.fresh[root] = true
	for _, dir := range dropped {
		ld.release(dir)
	}
	return s
}

func (ld *Loader) dropUnusedRoots() {
	used := map[Root]bool{}
	for _, b := range ld.last {
		for _, root := range b.snap.Roots {
			used[root] = true
		}
	}
	for root, m := range ld.roots {
		if !used[root] {
			delete(ld.roots, root)
			delete(ld.fresh, root)
			for dir := range m.records {
				ld.release(dir)
			}
		}
	}
}

func (ld *Loader) release(dir string) {
	for _, m := range ld.roots {
		if m.records[dir] != nil {
			return
		}
	}
	if ld.watcher != nil {
		ld.watcher.Remove(dir)
	}
}

// sortSkills puts the skills in English order. Collating is slow, so a few new
// names are inserted into the order of the previous Snapshot.
func (l *build) sortSkills() {
	const few = 32
	name := func(e *Entry) string { return e.Name }
	skills := l.snap.Skills
	sorted := make([]*Entry, 0, len(skills))
	for _, old := range l.order {
		if e := l.snap.byName[old.Name]; e != nil {
			sorted = append(sorted, e)
		}
	}
	if len(sorted) == 0 || len(skills)-len(sorted) > few {
		text.Sort(skills, name)
		return
	}
	if l.snap.Skills = sorted; len(sorted) == len(skills) {
		return
	}
	placed := make(map[*Entry]bool, len(sorted))
	for _, e := range sorted {
		placed[e] = true
	}
	for _, e := range slices.DeleteFunc(skills, func(e *Entry) bool { return placed[e] }) {
		at, _ := slices.BinarySearchFunc(l.snap.Skills, e, func(a, b *Entry) int {
			pair := []*Entry{a, b}
			if text.Sort(pair, name); pair[0] == a {
				return -1
			}
			return 1
		})
		l.snap.Skills = slices.Insert(l.snap.Skills, at, e)
	}
}
