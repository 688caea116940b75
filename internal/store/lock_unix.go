//go:build unix

package store

import (
	"os"

	"github.com/gofrs/flock"
)

// rootLock locks the folder itself, which leaves no file in it and also holds between profiles.
func (s *Store) rootLock() *flock.Flock { return flock.New(s.opts.Root, flock.SetFlag(os.O_RDONLY)) }
