package skill

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/knack-skills/knack/internal/parallel"
)

// Find returns the folders of fsys that hold a skill, as sorted slash paths; "."
// is the root. It does not look inside a skill or a .git folder. A folder that
// cannot be read is listed too, so that loading it says why.
func Find(fsys fs.FS) (dirs []string) {
	for level := []treeFolder{{path: "."}}; len(level) > 0; {
		isSkill, children := make([]bool, len(level)), make([][]treeFolder, len(level))
		parallel.For(len(level), func(i int) { isSkill[i], children[i] = level[i].look(fsys) })
		for i, f := range level {
			if isSkill[i] {
				dirs = append(dirs, f.path)
			}
		}
		level = slices.Concat(children...)
	}
	slices.Sort(dirs)
	return dirs
}

type treeFolder struct {
	path   string
	linked bool // it may be a skill, but is not searched, so that the search cannot loop or wander
}

func (f treeFolder) look(fsys fs.FS) (isSkill bool, children []treeFolder) {
	if info, err := fs.Lstat(fsys, path.Join(f.path, FileName)); err == nil && !info.IsDir() {
		return true, nil
	}
	entries, err := fs.ReadDir(fsys, f.path)
	if err != nil {
		return !f.linked, nil
	}
	for _, e := range entries {
		linked := e.Type()&fs.ModeSymlink != 0
		switch {
		case !e.IsDir() && IsFileName(e.Name()), e.Name() == ManifestName && f.loads(fsys):
			return true, nil
		case (e.IsDir() || linked) && !f.linked && e.Name() != ".git":
			children = append(children, treeFolder{path.Join(f.path, e.Name()), linked})
		}
	}
	return false, children
}

// loads tells a tool skill's manifest from an unrelated file of that name.
func (f treeFolder) loads(fsys fs.FS) bool {
	sub, err := fs.Sub(fsys, f.path)
	if err == nil {
		_, err = Load(sub, path.Base(f.path))
	}
	return !errors.Is(err, ErrNoSkill)
}
