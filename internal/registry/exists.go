package registry

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Exists reports whether a registry may be in the folder data, without making
// one. If the folder cannot be read, [Open] says why.
func Exists(data string) bool {
	_, err := os.Stat(filepath.Join(data, databaseFile))
	return !errors.Is(err, fs.ErrNotExist)
}
