package mcp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/skill"
)

// The skills extension's limits for one skill.
const (
	maxFiles = 512
	maxBytes = 16 << 20
)

// A folder is the part of a skill's folder that is served. It is stricter than
// catalog.Copy.FS: a link counts as what it leads to, and may never lead out.
type folder struct {
	dir    string
	root   *os.Root // at dir's real path
	skills map[string]bool
}

func (v *view) open(e *catalog.Entry) (*folder, error) {
	if e.Source == catalog.Node {
		return nil, fmt.Errorf("the files of %s are on node %s: only its instructions are served", e.Name, e.Node)
	}
	dir, err := filepath.EvalSymlinks(e.Dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &folder{e.Dir, root, v.folders()}, nil
}

func (f *folder) Close() error { return f.root.Close() }

// withheld reports whether a slash path is, or lies in, something that may hold keys
// (.env, .npmrc, .git), an installer's records, dependencies, or another skill.
func (f *folder) withheld(name string) bool {
	if strings.EqualFold(name, hub.MetaFile) {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		base := strings.ToLower(path.Base(name))
		sample := slices.Contains([]string{".env.example", ".env.sample", ".env.template"}, base)
		if strings.HasPrefix(base, ".") && !sample || strings.HasSuffix(base, ".env") ||
			base == "node_modules" || base == "__pycache__" || f.skills[filepath.Join(f.dir, name)] {
			return true
		}
	}
	return false
}

// locate returns the path within root of a regular file that is served. All
// others get one answer, which does not tell whether they exist.
func (f *folder) locate(name string) (string, fs.FileInfo, error) {
	missing := fmt.Errorf("the skill has no file %q", name)
	local, err := filepath.Localize(name)
	if err != nil || f.withheld(name) {
		return "", nil, missing
	}
	target, err := filepath.EvalSymlinks(filepath.Join(f.root.Name(), local))
	if err != nil {
		return "", nil, missing
	}
	local, err = filepath.Rel(f.root.Name(), target)
	if err != nil || !filepath.IsLocal(local) || f.withheld(filepath.ToSlash(local)) {
		return "", nil, missing
	}
	info, err := f.root.Stat(local)
	if err != nil || !info.Mode().IsRegular() {
		return "", nil, missing
	}
	return local, info, nil
}

func (f *folder) read(name string) ([]byte, error) {
	local, info, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxBytes {
		return nil, fmt.Errorf("%q is over the limit of %d MiB", name, maxBytes>>20)
	}
	file, err := f.root.Open(local)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxBytes))
}

var errTooManyFiles = fmt.Errorf("the skill has over %d files", maxFiles)

// list returns the files besides the skill file. With errTooManyFiles it returns the first of them.
func (f *folder) list() (names []string, err error) {
	err = fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			if f.withheld(name) {
				return fs.SkipDir
			}
			return nil
		case skill.IsFileName(name) || f.withheld(name):
			return nil
		case !entry.Type().IsRegular():
			if _, _, err := f.locate(name); err != nil {
				return nil
			}
		}
		if len(names) == maxFiles-1 {
			return errTooManyFiles
		}
		names = append(names, name)
		return nil
	})
	return names, err
}
