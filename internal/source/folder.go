package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/knack-skills/knack/internal/archive"
)

func fetchFolder(b *Bundle, o Origin) error {
	root, err := os.OpenRoot(o.URL)
	if err != nil {
		return err
	}
	b.onClose(root.Close)
	files := func(dir string) ([]archive.File, error) { return listFolder(root, dir) }
	b.Skills = tree{filepath.Base(o.URL), root.FS(), files}.skills(o)
	return nil
}

func listFolder(root *os.Root, dir string) (files []archive.File, err error) {
	fsys, err := fs.Sub(root.FS(), dir)
	if err != nil {
		return nil, err
	}
	count := 0
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch count++; {
		case err != nil:
			return err
		case count > archive.MaxEntries:
			return fmt.Errorf("%w: more than %d files and folders", archive.ErrTooLarge, archive.MaxEntries)
		case entry.IsDir() && name != "." && isLeftOut(entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		f := archive.File{Path: name, Size: info.Size(), Mode: info.Mode(), Open: func() (io.ReadCloser, error) { return fsys.Open(name) }}
		if isLink(f) {
			target, err := fs.ReadLink(fsys, name)
			if err != nil {
				return err
			}
			target = relativeTarget(filepath.Join(root.Name(), dir), name, target)
			f.Open = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(target)), nil }
		}
		files = append(files, f)
		return nil
	})
	return files, err
}

// relativeTarget respells an absolute target that lies in the skill's folder.
func relativeTarget(folder, link, target string) string {
	if inside, err := filepath.Rel(folder, target); err == nil && filepath.IsAbs(target) && filepath.IsLocal(inside) {
		return path.Join(strings.Repeat("../", strings.Count(link, "/")), filepath.ToSlash(inside))
	}
	return filepath.ToSlash(target)
}
