package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/parallel"
	"github.com/knack-skills/knack/skill"
)

// auditTargets turns arguments into skill folders, each once.
func (a *app) auditTargets(args []string) (dirs []string, err error) {
	snapshot := sync.OnceValues(a.snapshot)
	if len(args) == 0 {
		snap, err := snapshot()
		if err != nil {
			return nil, err
		}
		dirs = installedFolders(snap)
	}
	for _, arg := range args {
		found, err := skillsAtPath(arg)
		if len(found) == 0 && !strings.ContainsAny(arg, `/\`) && arg != "." && arg != ".." {
			if named, nameErr := skillNamed(snapshot, arg); nameErr == nil || errors.Is(err, fs.ErrNotExist) {
				found, err = named, nameErr
			}
		}
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, found...)
	}
	seen := make(map[string]bool, len(dirs))
	return slices.DeleteFunc(dirs, func(dir string) bool {
		again := seen[dir]
		seen[dir] = true
		return again
	}), nil
}

// installedFolders includes shadowed copies, and skills that did not load: another agent may read them.
func installedFolders(snap *catalog.Snapshot) (dirs []string) {
	for _, e := range snap.Skills {
		dirs = append(dirs, e.Dir)
		for _, c := range e.Shadowed {
			dirs = append(dirs, c.Dir)
		}
	}
	for _, d := range snap.Diagnostics {
		if name := filepath.Base(d.Path); d.Severity == skill.Error && (skill.IsFileName(name) || name == skill.ManifestName) {
			dirs = append(dirs, filepath.Dir(d.Path))
		}
	}
	return dirs
}

func skillNamed(snapshot func() (*catalog.Snapshot, error), name string) ([]string, error) {
	snap, err := snapshot()
	if err != nil {
		return nil, err
	}
	e, err := snap.Lookup(name)
	if err == nil {
		return []string{e.Dir}, nil
	}
	// A skill that did not load is known only by its folder.
	if dirs := slices.DeleteFunc(installedFolders(snap), func(dir string) bool { return filepath.Base(dir) != name }); len(dirs) > 0 {
		return dirs, nil
	}
	return nil, err
}

func skillsAtPath(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(path)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && (skill.IsFileName(info.Name()) || info.Name() == skill.ManifestName):
		return []string{filepath.Dir(abs)}, nil
	case !info.IsDir():
		return nil, withHint(fmt.Errorf("%s is not a folder", path), "give the skill's folder; unpack an archive first")
	}
	if dirs := skillsBelow(abs); len(dirs) > 0 {
		return dirs, nil
	}
	return nil, fmt.Errorf("no %s in or below %s", skill.FileName, path)
}

// skillsBelow searches level by level. It stops at a skill, whose audit covers all that it holds.
func skillsBelow(root string) (dirs []string) {
	for level := []treeFolder{{path: root}}; len(level) > 0; {
		isSkill, children := make([]bool, len(level)), make([][]treeFolder, len(level))
		parallel.For(len(level), func(i int) { isSkill[i], children[i] = level[i].look() })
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

func (f treeFolder) look() (isSkill bool, children []treeFolder) {
	if _, err := os.Lstat(filepath.Join(f.path, skill.FileName)); err == nil {
		return true, nil
	}
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return !f.linked, nil // its audit says that it could not be read
	}
	for _, e := range entries {
		linked := e.Type()&fs.ModeSymlink != 0
		switch {
		case !e.IsDir() && skill.IsFileName(e.Name()):
			return true, nil
		case e.Name() == skill.ManifestName:
			if _, err := skill.Load(os.DirFS(f.path), filepath.Base(f.path)); !errors.Is(err, skill.ErrNoSkill) {
				return true, nil
			}
		case (e.IsDir() || linked) && !f.linked && e.Name() != ".git":
			children = append(children, treeFolder{filepath.Join(f.path, e.Name()), linked})
		}
	}
	return false, children
}
