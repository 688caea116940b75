package store

import (
	"maps"

	"github.com/knack-skills/knack/internal/hublock"
	"github.com/knack-skills/knack/internal/lockfile"
)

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
