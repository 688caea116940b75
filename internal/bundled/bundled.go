// Package bundled holds the skills that ship inside the binary.
package bundled

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

//go:embed skills
var embedded embed.FS

// contents is the embedded tree, keyed by paths in the system's form.
type contents struct {
	files  map[string][]byte
	dirs   map[string]bool
	digest []byte
}

var load = sync.OnceValues(func() (contents, error) {
	c := contents{files: map[string][]byte{}, dirs: map[string]bool{}}
	skills, err := fs.Sub(embedded, "skills")
	if err != nil {
		return c, err
	}
	hash := sha256.New()
	err = fs.WalkDir(skills, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			c.dirs[filepath.FromSlash(name)] = true
			return err
		}
		data, err := fs.ReadFile(skills, name)
		c.files[filepath.FromSlash(name)] = data
		fmt.Fprintf(hash, "%s\x00%d\x00%s", name, len(data), data)
		return err
	})
	c.digest = hash.Sum(nil)
	return c, err
})

// Dir returns a folder under cacheDir that holds exactly the bundled skills, so that an agent can
// open them by path. The folder is named by its content, so versions of knack can share cacheDir.
//
// A copy that is intact is only read. Otherwise it is made or mended, a whole file at a time, and
// any number of processes may do that at once.
func Dir(cacheDir string) (string, error) {
	c, err := load()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, fmt.Sprintf("bundled-%x", c.digest[:6]))
	if err := c.mend(dir); err != nil {
		return "", fmt.Errorf("unpack the bundled skills: %w", err)
	}
	return dir, nil
}

// TempDir is [Dir] for a read-only home. It unpacks into a folder of the system's temporary
// directory, and refuses one that another user could have filled or could change.
func TempDir() (string, error) {
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprintf("knack-%d", os.Geteuid())))
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if !isPrivate(dir) {
		return "", fmt.Errorf("%s is not this user's alone", dir)
	}
	return Dir(dir)
}

// mend makes dir equal to the embedded tree. It removes only what does not belong, and swaps in
// whole files, which is why callers need no lock.
func (c contents) mend(dir string) error {
	intact := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		want, isFile := c.files[name]
		switch {
		case entry.IsDir() && c.dirs[name]:
			return nil
		case !entry.IsDir() && isFile: // if wrong, replaced below
			intact[name] = holds(path, want)
			return nil
		case entry.IsDir():
			return cmp.Or(os.RemoveAll(path), fs.SkipDir)
		}
		return os.RemoveAll(path)
	})
	if err != nil {
		return err
	}
	for name, data := range c.files {
		if !intact[name] {
			if err := replace(filepath.Join(dir, name), data, filepath.Dir(dir)); err != nil {
				return err
			}
		}
	}
	return nil
}

// holds reports whether path is a regular file with this content.
func holds(path string, want []byte) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)) {
		return false
	}
	got, err := os.ReadFile(path)
	return err == nil && bytes.Equal(got, want)
}

// replace swaps in a file written in scratchDir, where another process will not take it for a stray.
// Unlike atomicfile.Write, it replaces a link rather than its target, and does not wait for the
// disk: what a crash damages, the next call mends.
func replace(path string, data []byte, scratchDir string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(scratchDir, ".unpack-*")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if err := errors.Join(err, tmp.Chmod(0o644), tmp.Close()); err != nil {
		return err
	}
	// Windows refuses to replace a file that is open, as it may be if another process won the race.
	if err := os.Rename(tmp.Name(), path); err != nil && !holds(path, data) {
		return err
	}
	return nil
}
