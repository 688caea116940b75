package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/content"
)

const (
	maxEntries = 100_000
	maxDepth   = 100
)

// A fileList is a skill's files, listed once. As an fs.FS it serves skill.Load, and opens only the
// regular files that it listed.
type fileList struct {
	fsys    fs.FS
	root    []fs.DirEntry
	entries []fileEntry // in the order of a walk, without the folders that could be read
	seen    int
}

type fileEntry struct {
	path string
	kind fs.FileMode
	err  error
}

func listFiles(ctx context.Context, fsys fs.FS) *fileList {
	l := &fileList{fsys: fsys}
	l.list(ctx, ".", 0)
	return l
}

func (l *fileList) list(ctx context.Context, dir string, depth int) {
	entries, err := fs.ReadDir(l.fsys, dir)
	l.seen += len(entries)
	switch {
	case ctx.Err() != nil:
		entries, err = nil, ctx.Err()
	case depth > maxDepth:
		entries, err = nil, fmt.Errorf("folders are nested more than %d deep", maxDepth)
	case l.seen > maxEntries:
		entries, err = nil, fmt.Errorf("the skill has more than %d files", maxEntries)
	}
	if err != nil {
		l.entries = append(l.entries, fileEntry{dir, fs.ModeDir, err})
	}
	if depth == 0 {
		l.root = entries
	}
	for _, e := range entries {
		switch name := path.Join(dir, e.Name()); {
		case !e.IsDir():
			l.entries = append(l.entries, fileEntry{path: name, kind: e.Type()})
		case e.Name() != ".git":
			l.list(ctx, name, depth+1)
		}
	}
}

func (l *fileList) paths() []string {
	paths := make([]string, len(l.entries))
	for i, e := range l.entries {
		paths[i] = e.path
	}
	return paths
}

func (l *fileList) Open(name string) (fs.File, error) {
	if !slices.ContainsFunc(l.root, func(e fs.DirEntry) bool { return e.Name() == name && !e.Type().IsRegular() && !e.IsDir() }) {
		return l.fsys.Open(name)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
}

func (l *fileList) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." {
		return slices.Clone(l.root), nil
	}
	return fs.ReadDir(l.fsys, name)
}

// read gives every file to r and returns the sums of the very bytes that it gave, or nil if any failed.
func (l *fileList) read(ctx context.Context, r *content.Reader) []fileSum {
	sums, whole := make([]fileSum, 0, len(l.entries)), true
	for _, e := range l.entries {
		if err := ctx.Err(); err != nil {
			r.Unreadable(e.path, err)
			return nil
		}
		sum := newSummer(e)
		if err := l.readEntry(e, r, sum); err != nil {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			r.Unreadable(e.path, err)
			whole = false
		}
		sums = append(sums, sum.finish())
	}
	if len(l.entries) == 0 {
		r.Unreadable(".", errors.New("the folder holds no file"))
	}
	if !whole {
		return nil
	}
	return sums
}

func (l *fileList) readEntry(e fileEntry, r *content.Reader, hash io.Writer) error {
	switch {
	case e.err != nil:
		return e.err
	case e.kind&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(l.fsys, e.path)
		if err == nil {
			r.Link(e.path, target)
			_, err = strings.NewReader(target).WriteTo(hash)
		}
		return err
	case !e.kind.IsRegular():
		return errors.New("it is a pipe, socket or device")
	}
	f, err := l.fsys.Open(e.path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return r.File(e.path, info.Size(), io.TeeReader(f, hash))
}
