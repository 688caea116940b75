// Package tempdir makes temporary folders that do not pile up when their process is killed.
package tempdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Each folder holds a lock, which tells that its owner lives, and the files.
const (
	prefix    = "knack-temp-"
	ownerName = "owner"
	filesName = "files"
)

var cleared sync.Once

// Make returns an empty private folder. The first call also removes those of dead processes.
func Make() (dir string, remove func() error, err error) {
	cleared.Do(clearAbandoned)
	top, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", nil, err
	}
	owner := flock.New(filepath.Join(top, ownerName))
	files := filepath.Join(top, filesName)
	remove = func() error { return errors.Join(os.RemoveAll(files), owner.Close(), os.RemoveAll(top)) }
	_ = owner.Lock() // where there are no locks, nobody can take this one either
	if err := os.Mkdir(files, 0o700); err != nil {
		return "", nil, errors.Join(err, remove())
	}
	return files, remove, nil
}

func clearAbandoned() {
	entries, _ := os.ReadDir(os.TempDir()) // Make reports a folder that is unusable
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), prefix) {
			continue
		}
		if top := filepath.Join(os.TempDir(), e.Name()); abandoned(top) {
			_ = os.RemoveAll(top) // the next process tries again
		}
	}
}

func abandoned(top string) bool {
	if _, err := os.Lstat(filepath.Join(top, filesName)); err != nil { // its owner may be about to lock it
		info, err := os.Lstat(top)
		return err == nil && time.Since(info.ModTime()) > time.Hour
	}
	path := filepath.Join(top, ownerName)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist) // the owner's child outlived it, and wrote during a removal
	}
	owner := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer owner.Close()
	dead, _ := owner.TryLock()
	return dead
}
