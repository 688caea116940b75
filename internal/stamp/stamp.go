// Package stamp tells whether a file has changed, without reading it.
package stamp

import (
	"os"
	"slices"
	"time"
)

// An ID tells a file from the others that exist at the same time.
type ID struct{ device, number uint64 }

type state struct {
	id                ID
	mode              uint32
	size              int64
	modified, changed int64 // in nanoseconds

	fault      string // why the path leads nowhere
	brokenLink bool
}

// A Stamp is what a path led to at one moment. Take it before reading the file.
type Stamp struct {
	path     string
	state    state
	identity bool
	racy     bool // a further write could leave the same times
}

// Take stamps the content of a file, or the listing of a folder. It follows
// links, and the path need not exist.
func Take(path string) Stamp {
	s := Stamp{path: path}
	s.state = s.now()
	tick := 20 * time.Millisecond
	if s.state.changed%int64(10*time.Millisecond) == 0 { // a file system with a coarse clock
		tick = 2 * time.Second
	}
	s.racy = time.Since(time.Unix(0, s.state.changed)).Abs() < tick
	return s
}

// Identity stamps only which file the path leads to.
func Identity(path string) Stamp {
	s := Stamp{path: path, identity: true}
	s.state = s.now()
	return s
}

func (s Stamp) now() state {
	now, err := stat(s.path)
	if err != nil {
		_, linkErr := os.Lstat(s.path)
		return state{fault: err.Error(), brokenLink: linkErr == nil}
	}
	if s.identity {
		return state{id: now.id, mode: now.mode}
	}
	return now
}

// Path returns the path that was stamped.
func (s Stamp) Path() string { return s.path }

// ID returns the file's identity, which is zero if there was no file.
func (s Stamp) ID() ID { return s.state.id }

// Differs reports whether the file has certainly changed.
func (s Stamp) Differs() bool { return s.now() != s.state }

// Stale reports whether the file may have changed.
func (s Stamp) Stale() bool { return s.racy || s.Differs() }

// A Set holds the stamps of all that a result depends on.
type Set []Stamp

// Add takes a stamp. On a nil pointer it does nothing, at no cost.
func (set *Set) Add(path string) {
	if set != nil {
		*set = append(*set, Take(path))
	}
}

// AddIdentity is like Add, for an [Identity].
func (set *Set) AddIdentity(path string) {
	if set != nil {
		*set = append(*set, Identity(path))
	}
}

// Stale reports whether any of the files may have changed.
func (set *Set) Stale() bool { return slices.ContainsFunc(*set, Stamp.Stale) }
