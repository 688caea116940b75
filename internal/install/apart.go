package install

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/knack-skills/knack/internal/source"
)

// apart refuses a local source that an install into dir would replace, or copy into itself.
func apart(from source.Origin, dir string) error {
	if !filepath.IsAbs(from.URL) {
		return nil
	}
	src := from.URL
	if from.Kind == source.Folder {
		src = filepath.Join(src, from.Path)
	}
	switch {
	case holds(dir, src):
		return fmt.Errorf("installing into %s would replace the source %s; move the source out of the skills folder, or choose another name with --as", dir, src)
	case from.Kind == source.Folder && holds(src, filepath.Dir(dir)):
		return fmt.Errorf("%s lies inside its source %s; install into another folder", dir, src)
	}
	return nil
}

// holds reports whether path is the folder or lies in it, however the two are spelled.
func holds(folder, path string) bool {
	want, err := os.Stat(folder)
	if err != nil {
		return false
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for ; ; path = filepath.Dir(path) {
		if have, err := os.Stat(path); err == nil && os.SameFile(have, want) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}
