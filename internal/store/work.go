package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/knack-skills/knack/internal/tempdir"
)

const workPrefix = ".knack-work-"

// A workArea is a hidden folder in the root, and so on its file system, in which
// one Store prepares new folders and drops old ones. A lock tells that its owner lives.
type workArea struct {
	dir   string
	owner *flock.Flock
	users int
}

func ownerLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "owner")) }

// newSlot makes an empty folder in the work area. Do not call it under the root's lock.
func (s *Store) newSlot(ctx context.Context) (dir string, release func(), err error) {
	if s.opts.ReadOnly {
		dir, remove, err := tempdir.Make()
		return dir, func() { _ = remove() }, err
	}
	area, err := s.enterWork(ctx)
	if err != nil {
		return "", nil, err
	}
	if dir, err = os.MkdirTemp(area, ""); err != nil {
		s.leaveWork()
		return "", nil, err
	}
	return dir, func() {
		// An unfinished journal may still need what is here. The area's removal takes it later.
		if !s.journalUses(dir) {
			_ = removeAll(dir)
		}
		s.leaveWork()
	}, nil
}

func (s *Store) enterWork(ctx context.Context) (string, error) {
	s.workMu.Lock()
	defer s.workMu.Unlock()
	if s.work == nil {
		// Under the root's lock nobody can take the area for debris before it has its owner.
		err := s.write(ctx, func() error {
			dir, err := os.MkdirTemp(s.opts.Root, workPrefix)
			if err != nil {
				return err
			}
			owner := ownerLock(dir)
			if err := owner.Lock(); err != nil {
				return errors.Join(err, removeAll(dir))
			}
			s.work = &workArea{dir: dir, owner: owner}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	s.work.users++
	return s.work.dir, nil
}

func (s *Store) leaveWork() {
	s.workMu.Lock()
	defer s.workMu.Unlock()
	if s.work.users--; s.work.users == 0 {
		_ = s.work.owner.Close()
		if !s.journalUses(s.work.dir) {
			_ = removeAll(s.work.dir) // what stays is cleared by the next Open
		}
		s.work = nil
	}
}

func (s *Store) workAreas() (dirs []string) {
	entries, _ := os.ReadDir(s.opts.Root) // a root that cannot be read holds none to clear
	for _, e := range entries {
		if e.IsDir() && strings.HasPrefix(e.Name(), workPrefix) {
			dirs = append(dirs, filepath.Join(s.opts.Root, e.Name()))
		}
	}
	return dirs
}

// clearDebris removes the work areas of dead processes, and what they had put in the history.
func (s *Store) clearDebris() error {
	found := false
	for _, dir := range s.workAreas() {
		owner := ownerLock(dir)
		dead, _ := owner.TryLock()
		_ = owner.Close()
		if dead {
			found = true
			_ = removeAll(dir) // debris that will not go is in nobody's way
		}
	}
	if found {
		s.sweep()
	}
	return nil
}

// removeAll also removes folders that have no write permission.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(path, privateDir)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
