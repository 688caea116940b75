//go:build !unix

package store

import (
	"path/filepath"

	"github.com/gofrs/flock"
)

func (s *Store) rootLock() *flock.Flock { return flock.New(filepath.Join(s.data, "lock")) }
