package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/internal/hublock"
	"github.com/knack-skills/knack/internal/lockfile"
	"github.com/knack-skills/knack/internal/source"
	"github.com/knack-skills/knack/skill"
)

// The values of Record.Installer.
const (
	Knack    = "knack"
	OpenClaw = "openclaw"
	ClawHub  = "clawhub"
)

// A Record says what was installed.
type Record struct {
	// Name is the skill's folder, relative to the root.
	Name   string        `json:"name"`
	Dir    string        `json:"-"`
	Origin source.Origin `json:"origin,omitzero"`
	// Renamed is to be passed on as [StageOptions.Rename] by an update.
	Renamed     bool      `json:"renamed,omitempty"`
	Installer   string    `json:"installer"`
	InstalledAt time.Time `json:"installedAt"`
	Digest      string    `json:"digest,omitempty"`
	// Files and Audit are nil unless knack installed the skill on this machine.
	// They are kept where the skill cannot change them.
	Files []File        `json:"files,omitempty"`
	Audit *audit.Report `json:"audit,omitempty"`
	// Rules is the audit.RulesVersion of Audit.
	Rules int `json:"rules,omitempty"`

	Pinned    bool   `json:"-"`
	PinReason string `json:"-"`
	// Missing says that the folder is gone.
	Missing bool `json:"-"`

	sealed *hublock.Origin // where Files is nil, the hashes that another client left
}

// Installed lists the tracked skills by name, whoever installed them.
func (s *Store) Installed() ([]*Record, error) {
	l, err := s.readLocks()
	if err != nil {
		return nil, err
	}
	names, err := s.ledgerNames()
	if err != nil {
		return nil, err
	}
	names = slices.AppendSeq(names, maps.Keys(l.knack.Skills))
	for key := range l.hub.Skills {
		names = append(names, hublock.Folder(key))
	}
	folders, _ := os.ReadDir(s.opts.Root) // without a root, the locks alone tell what is missing
	for _, e := range folders {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	slices.Sort(names)
	var records []*Record
	for _, name := range slices.Compact(names) {
		if checkName(name) != nil {
			continue
		}
		p, err := s.look(l, name)
		if err != nil {
			return nil, err
		}
		if p.record != nil {
			records = append(records, p.record)
		}
	}
	return records, nil
}

// Record returns what is known of one skill, or [ErrNotInstalled].
func (s *Store) Record(name string) (*Record, error) {
	l, err := s.readLocks()
	if err != nil {
		return nil, err
	}
	p, err := s.look(l, name)
	if err != nil {
		return nil, err
	}
	if p.record == nil {
		return nil, fmt.Errorf("%s is %w", name, ErrNotInstalled)
	}
	return p.record, nil
}

// Modified lists the user's edits. What running a skill leaves behind is no
// edit, and neither is a .env or .git. Another client keeps one hash for a whole
// folder: if that fails, Modified names the files written since, or else ".".
func (s *Store) Modified(name string) ([]Change, error) {
	r, err := s.Record(name)
	if err != nil {
		return nil, err
	}
	files, err := scan(r.Dir, r.unneeded())
	if err != nil {
		return nil, err
	}
	return r.edits(files), nil
}

// Live lists the files that count in [Store.Modified] as they are now, and gives their digest.
func (s *Store) Live(name string) (files []File, sum string, err error) {
	r, err := s.Record(name)
	if errors.Is(err, ErrNotInstalled) && exists(s.Dir(name)) {
		r = &Record{Dir: s.Dir(name)}
	} else if err != nil {
		return nil, "", err
	}
	if files, err = scan(r.Dir, r.unneeded()); err != nil {
		return nil, "", err
	}
	files = r.counted(files)
	return files, digest(files), nil
}

// unneeded tells scan what has no part in the record's hashes.
func (r *Record) unneeded() func(string) bool {
	if r.Files == nil {
		return nil
	}
	shipped := r.shipped()
	return func(name string) bool { return roleOf(name) != content && !shipped[name] }
}

func (r *Record) shipped() map[string]bool {
	paths := map[string]bool{}
	for _, f := range r.Files {
		paths[f.Path] = true
	}
	return paths
}

// counted keeps the files of a folder that are the skill's own, or would be taken for it.
func (r *Record) counted(files []File) []File {
	if r.Files == nil && r.Digest != "" {
		if all := having(files, content, dependency); digest(all) == r.Digest {
			return all
		}
	}
	shipped := r.shipped()
	return filter(files, func(f File) bool { return shipped[f.Path] || f.Path != "." && roleOf(f.Path) == content })
}

func (r *Record) edits(files []File) []Change {
	switch {
	case r.Files != nil:
		return Compare(r.Files, r.counted(files))
	case files == nil:
		return []Change{{".", Removed}}
	}
	intact, known := r.intact(files)
	if intact {
		return nil
	}
	const slack = 2 * time.Second // the coarsest clock of a file system
	var changes []Change
	for _, f := range having(files, content) {
		if !f.Mode.IsDir() && !r.InstalledAt.IsZero() && f.written.After(r.InstalledAt.Add(slack)) {
			changes = append(changes, Change{f.Path, Modified})
		}
	}
	if known && changes == nil {
		return []Change{{".", Modified}}
	}
	return changes
}

// locks holds the two lock files of a root.
type locks struct {
	knack *lockfile.File
	hub   *hublock.Lock
}

func (s *Store) readLocks() (l locks, err error) {
	if l.hub, err = hublock.ReadLock(s.workdir()); err == nil {
		l.knack, err = s.Lock()
	}
	return l, err
}

// entries are one skill's parts of the two locks.
type entries struct {
	Knack *lockfile.Entry          `json:"knackLock,omitempty"`
	Hub   map[string]hublock.Entry `json:"hubLock,omitempty"` // by key
}

func (l locks) of(name string) (e entries) {
	if locked, ok := l.knack.Skills[name]; ok {
		e.Knack = &locked
	}
	for key, entry := range l.hub.Skills {
		if hublock.Folder(key) == name {
			if e.Hub == nil {
				e.Hub = map[string]hublock.Entry{}
			}
			e.Hub[key] = entry
		}
	}
	return e
}

func (l locks) set(name string, e entries) {
	delete(l.knack.Skills, name)
	if e.Knack != nil {
		l.knack.Skills[name] = *e.Knack
	}
	maps.DeleteFunc(l.hub.Skills, func(key string, _ hublock.Entry) bool { return hublock.Folder(key) == name })
	maps.Copy(l.hub.Skills, e.Hub)
}

func (e entries) pin() (pinned bool, reason string) {
	if e.Knack != nil && e.Knack.Pinned {
		return true, e.Knack.PinReason
	}
	for _, entry := range e.Hub {
		if pinned, reason = entry.Pin(); pinned {
			return true, reason
		}
	}
	return false, ""
}

func (e entries) withPin(pinned bool, reason string) entries {
	out := entries{Hub: maps.Clone(e.Hub)}
	if e.Knack != nil {
		out.Knack = new(*e.Knack)
		out.Knack.Pinned, out.Knack.PinReason = pinned, reason
	}
	for key, entry := range out.Hub {
		out.Hub[key] = entry.WithPin(pinned, reason)
	}
	return out
}

// A place is all that is known about one name.
type place struct {
	name    string
	ledger  ledger
	entries entries
	record  *Record // nil if the skill is not tracked
	files   []File  // set by survey; nil if there is no folder
}

func (s *Store) look(l locks, name string) (*place, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	led, err := s.readLedger(name)
	if err != nil {
		return nil, err
	}
	p := &place{name: name, ledger: led, entries: l.of(name)}
	p.record = s.recordOf(name, led.Record, p.entries)
	return p, nil
}

// recordOf prefers knack's own record, unless another client has since replaced the skill.
func (s *Store) recordOf(name string, own *Record, e entries) *Record {
	dir := s.Dir(name)
	missing := !exists(dir)
	r := foreignRecord(dir, e)
	switch {
	case own != nil && (r == nil || r.InstalledAt.Equal(own.InstalledAt) || missing):
		r = new(*own)
	case e.Knack != nil && !missing && (r == nil || r.sealed != nil && r.Origin.Revision() == e.Knack.Source.Revision() && r.Origin.Slug == e.Knack.Source.Slug):
		// The folder came with knack.lock, as in a clone.
		r = cmp.Or(r, &Record{Installer: Knack})
		r.Origin, r.Renamed, r.Digest = e.Knack.Source, e.Knack.Renamed, e.Knack.Digest
	case r == nil:
		return nil
	}
	r.Name, r.Dir, r.Missing = name, dir, missing
	r.Pinned, r.PinReason = e.pin()
	return r
}

// survey is look with the files, for a place that is about to be replaced.
func (s *Store) survey(l locks, name string) (*place, error) {
	p, err := s.look(l, name)
	if err != nil {
		return nil, err
	}
	for at := name; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(s.Dir(at))
		switch {
		case err != nil: // scan meets any real fault again
		case !info.IsDir():
			return nil, fmt.Errorf("%s is a link or a file, which knack does not replace; move it away first", s.Dir(at))
		case at != name && holdsSkill(s.Dir(at)):
			return nil, fmt.Errorf("%s would lie inside the skill %s", name, at)
		case at == name && !spelled(s.Dir(at)):
			return nil, fmt.Errorf("%s exists in other letter case; use that spelling", s.Dir(at))
		}
	}
	if p.files, err = scan(s.Dir(name), nil); err != nil {
		return nil, fmt.Errorf("keep a copy of %s: %w", name, err)
	}
	return p, nil
}

func holdsSkill(dir string) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = skill.Load(root.FS(), filepath.Base(dir))
	return !errors.Is(err, skill.ErrNoSkill)
}

// spelled reports whether a path that exists has its last part's own spelling,
// which is in doubt only on a file system that ignores case.
func spelled(dir string) bool {
	parent, base := filepath.Split(dir)
	if !exists(parent+strings.ToUpper(base)) || !exists(parent+strings.ToLower(base)) {
		return true
	}
	list, err := os.ReadDir(parent)
	return err != nil || slices.ContainsFunc(list, func(e os.DirEntry) bool { return e.Name() == base })
}

// edits is nil for a folder that is absent or not tracked.
func (p *place) edits() []Change {
	if p.record == nil || p.files == nil {
		return nil
	}
	return p.record.edits(p.files)
}
