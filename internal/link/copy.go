package link

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knack-skills/knack/internal/store"
)

// copySkill puts a whole copy of a skill at path, or nothing.
func copySkill(skill fs.FS, path string, it *item) error {
	stage, err := os.MkdirTemp(filepath.Dir(path), ".knack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	staged := filepath.Join(stage, "skill")
	if it.SourceSum, err = sourceSum(skill); err != nil {
		return err
	}
	err = walkSource(skill, func(name string, mode fs.FileMode) error {
		if mode.IsDir() {
			return os.Mkdir(filepath.Join(staged, name), mode.Perm()|0o700)
		}
		out, err := os.OpenFile(filepath.Join(staged, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm()|0o600)
		if err != nil {
			return err
		}
		return errors.Join(readInto(out, skill, name), out.Close())
	})
	if err != nil {
		return err
	}
	if it.CopySum, err = copySum(staged); err != nil {
		return err
	}
	return os.Rename(staged, path)
}

type visitor func(name string, mode fs.FileMode) error

// walkSource visits what a copy holds: the folders and regular files, without
// .git and .env. A link counts when it leads to a file that the skill may read.
func walkSource(skill fs.FS, visit visitor) error {
	return fs.WalkDir(skill, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if store.IsPrivate(d.Name()) {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := fs.Stat(skill, name)
		if !d.IsDir() && !d.Type().IsRegular() && (err != nil || !info.Mode().IsRegular()) {
			return nil
		} else if err != nil {
			return err
		}
		return visit(name, info.Mode())
	})
}

func sourceSum(skill fs.FS) (string, error) {
	return sum(skill, func(visit visitor) error { return walkSource(skill, visit) })
}

// copySum leaves nothing out, so that whatever the user adds counts as an edit.
func copySum(dir string) (string, error) {
	fsys := os.DirFS(dir)
	return sum(fsys, func(visit visitor) error {
		return fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := d.Info()
			if err != nil {
				return err
			}
			return visit(name, info.Mode())
		})
	})
}

func sum(fsys fs.FS, walk func(visitor) error) (string, error) {
	all := sha256.New()
	err := walk(func(name string, mode fs.FileMode) (err error) {
		content := sha256.New()
		if mode.IsRegular() {
			err = readInto(content, fsys, name)
		}
		fmt.Fprintf(all, "%q %o %x\n", name, mode&(fs.ModeType|0o100), content.Sum(nil))
		return err
	})
	return hex.EncodeToString(all.Sum(nil)), err
}

func readInto(w io.Writer, fsys fs.FS, name string) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}
