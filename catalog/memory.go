package catalog

import (
	"reflect"
	"slices"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/parallel"
	"github.com/knack-skills/knack/internal/stamp"
	"github.com/knack-skills/knack/skill"
)

// A scan is what one root holds. Snapshots share it, so it never changes.
type scan struct {
	copies      []*Copy
	diagnostics []skill.Diagnostic
}

// A memory keeps the visits of one root from one walk to the next.
type memory struct {
	watcher Watcher
	scan    *scan
	anchors stamp.Set // the root, and the folders that its links may lead to
	rules   rules

	records map[string]*record // by real path
	polled  []*record          // those with stamps that no watch covers
	stale   bool               // some record is
	round   int
}

// rules is all that a visit depends on besides its place and the disk.
type rules struct {
	real    string
	trusted []string
	limits  any
}

// A record is a visit, with the means to tell whether it still holds.
type record struct {
	visit
	place place
	// watched holds the folder and then the files in it that were read.
	// unwatched holds what a watch on the folder does not cover.
	watched, unwatched stamp.Set
	id                 stamp.ID
	stale              bool
	round              int
}

func (r *record) unwatch() { r.watched, r.unwatched = nil, append(r.unwatched, r.watched...) }

// refresh returns what the root holds: the same scan as before, if that is still true.
// It also returns the folders that are no longer part of the root.
func (m *memory) refresh(root Root, settings config.Skills, reconfigured bool) (now *scan, dropped []string) {
	parallel.For(len(m.polled), func(i int) {
		r := m.polled[i]
		r.stale = r.stale || r.unwatched.Stale()
	})
	m.stale = m.stale || slices.ContainsFunc(m.polled, func(r *record) bool { return r.stale })
	if m.scan != nil && !m.stale && !reconfigured && !m.anchors.Stale() {
		return m.scan, nil
	}

	m.anchors, m.polled, m.stale = nil, nil, false
	m.round++
	m.anchors.AddIdentity(root.Dir)
	for _, dir := range settings.Load.AllowSymlinkTargets {
		m.anchors.AddIdentity(dir)
	}
	copies, diagnostics := walkRoot(root, settings, m)
	if m.scan == nil || !slices.Equal(copies, m.scan.copies) || !slices.Equal(diagnostics, m.scan.diagnostics) {
		m.scan = &scan{copies, diagnostics}
	}
	for dir, r := range m.records {
		if r.round != m.round {
			delete(m.records, dir)
			dropped = append(dropped, dir)
		}
	}
	return m.scan, dropped
}

// obey forgets every visit that was made under other rules.
func (m *memory) obey(now rules) {
	if !reflect.DeepEqual(now, m.rules) {
		m.rules = now
		for _, r := range m.records {
			r.stale = true
		}
	}
}

func (m *memory) forget(dir string) {
	if r := m.records[dir]; r != nil {
		r.stale, m.stale = true, true
	}
}

// verify finds the changes that the watcher did not report.
func (m *memory) verify() {
	for _, r := range m.records {
		if r.watched.Stale() {
			r.stale, m.stale = true, true
		}
	}
}

// visits returns what each folder of a level holds, reading only those that may have changed.
func (m *memory) visits(level []place, read func(place, *visit)) []*visit {
	records := make([]*record, len(level))
	var due []int
	for i, p := range level {
		if records[i] = m.records[p.real]; records[i] == nil || records[i].stale || records[i].place != p {
			due = append(due, i)
		}
	}
	before := slices.Clone(records)
	parallel.For(len(due), func(i int) { records[due[i]] = m.record(level[due[i]], read) })
	for _, i := range due {
		m.replace(before[i], records[i])
	}
	visits := make([]*visit, len(level))
	for i, r := range records {
		if r.round, visits[i] = m.round, &r.visit; len(r.unwatched) > 0 {
			m.polled = append(m.polled, r)
		}
	}
	return visits
}

func (m *memory) record(p place, read func(place, *visit)) *record {
	r := &record{place: p}
	r.inside, r.outside = &r.watched, &r.unwatched
	if p.link != "" || p.real == m.rules.real { // no watched parent tells when this one is replaced
		r.unwatched.AddIdentity(p.real)
	}
	watching := m.watcher != nil && m.watcher.Add(p.real) // first, so that no change falls between
	r.watched.Add(p.real)
	r.id = r.watched[0].ID()
	read(p, &r.visit)
	if !watching {
		r.unwatch()
	}
	return r
}

func (m *memory) replace(old, now *record) {
	m.records[now.place.real] = now
	if old == nil {
		return
	}
	if reflect.DeepEqual(old.found, now.found) {
		now.found = old.found
	}
	if old.id != now.id { // the folders below came with it, and no watch saw them come
		for _, p := range now.below {
			if r := m.records[p.real]; r != nil {
				r.stale = true
			}
		}
	}
}
