package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	maxFileBytes = 16 << 20
	maxListed    = 2000
)

// A place is a path without links. It is opened one name at a time from base,
// so that a command running meanwhile cannot turn a part of it into a link.
type place struct{ path, base string }

// locate takes for a base the first of the fixed folders that holds the path.
func locate(path string, fixed ...string) (place, error) {
	path, err := followLinks(path)
	if err != nil {
		return place{}, err
	}
	for _, folder := range fixed {
		if base, err := followLinks(folder); err == nil && strings.HasPrefix(path, base+string(filepath.Separator)) {
			return place{path, base}, nil
		}
	}
	return place{path, filepath.VolumeName(path) + string(filepath.Separator)}, nil
}

// followLinks resolves as much of a clean, absolute path as exists.
func followLinks(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return target, err
	}
	if _, err := os.Readlink(path); err == nil {
		return "", fmt.Errorf("%s is a link that leads nowhere", path)
	}
	parent, err := followLinks(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// openParent opens the folder that holds the place, and returns the name in it.
func (p place) openParent(create bool) (dir *os.Root, name string, err error) {
	if create {
		if err := os.MkdirAll(p.base, 0o700); err != nil {
			return nil, "", err
		}
	}
	relative, err := filepath.Rel(p.base, p.path)
	if err != nil {
		return nil, "", err
	}
	if dir, err = os.OpenRoot(p.base); err != nil {
		return nil, "", err
	}
	names := strings.Split(relative, string(filepath.Separator))
	for _, name := range names[:len(names)-1] {
		if create {
			_ = dir.Mkdir(name, 0o755) // opening it tells whether it is there
		}
		next, err := dir.OpenRoot(name)
		if err == nil {
			opened, _ := next.Stat(".")
			if err = p.unmoved(dir, name, opened); err != nil {
				_ = next.Close()
			}
		}
		if _ = dir.Close(); err != nil {
			return nil, "", err
		}
		dir = next
	}
	return dir, names[len(names)-1], nil
}

// unmoved checks that what was opened is the name itself, and not what a link leads to.
func (p place) unmoved(dir *os.Root, name string, opened fs.FileInfo) error {
	if named, err := dir.Lstat(name); err != nil || !os.SameFile(named, opened) {
		return fmt.Errorf("%s changed while it was being opened: try again", p.path)
	}
	return nil
}

// read returns a file's content or, with list, the names in a folder.
func (p place) read(list bool) ([]byte, error) {
	dir, name, err := p.openParent(false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = p.unmoved(dir, name, info)
	}
	switch {
	case err != nil:
		return nil, err
	case info.IsDir() && list:
		return listing(file)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", p.path)
	}
	return readLimited(file)
}

func listing(dir *os.File) ([]byte, error) {
	entries, err := dir.ReadDir(maxListed)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name(); entry.IsDir() {
			names[i] += "/"
		}
	}
	if slices.Sort(names); len(names) == maxListed {
		names = append(names, "[there may be more]")
	}
	return []byte(strings.Join(names, "\n")), nil
}

func readLimited(file *os.File) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", file.Name(), maxFileBytes>>20)
	}
	return data, err
}

// write replaces the file by a rename, which leaves alone any other name that it has.
func (p place) write(data []byte) error {
	dir, name, err := p.openParent(true)
	if err != nil {
		return err
	}
	defer dir.Close()
	old, err := dir.Lstat(name)
	replacing := err == nil
	if replacing && (!old.Mode().IsRegular() || old.Mode()&0o200 == 0) {
		return fmt.Errorf("%s is not a file that can be written", p.path)
	}
	temporary := ".knack-" + rand.Text()
	file, err := dir.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if replacing {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = dir.Rename(temporary, name)
	}
	if err != nil {
		_ = dir.Remove(temporary)
	}
	return err
}
