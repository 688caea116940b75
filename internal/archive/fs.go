package archive

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// FS presents the regular ones among files as a file system, with the folders
// that their paths imply. Permissions are 0644, or 0755 for what its owner may
// execute. It checks nothing: of two entries that clash, the first is kept.
func FS(files []File) fs.FS {
	t := tree{".": {File: File{Path: ".", Mode: fs.ModeDir}}}
	for _, f := range files {
		if f.Mode.IsRegular() && fs.ValidPath(f.Path) {
			t.add(f)
		}
	}
	for _, n := range t {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t
}

type tree map[string]*node

// add returns the node at f's path, or nil if a file is in the way.
func (t tree) add(f File) *node {
	if n := t[f.Path]; n != nil {
		return n
	}
	parent := t.add(File{Path: path.Dir(f.Path), Mode: fs.ModeDir})
	if parent == nil || !parent.IsDir() {
		return nil
	}
	n := &node{File: f}
	t[f.Path], parent.children = n, append(parent.children, n)
	return n
}

func (t tree) Stat(name string) (fs.FileInfo, error) {
	if n := t[name]; n != nil {
		return n, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

func (t tree) Open(name string) (fs.File, error) {
	n := t[name]
	switch {
	case n == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case n.IsDir():
		return &openFolder{n, n.children}, nil
	}
	content, err := n.Open()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return openFile{content, n}, nil
}

// A node is its own fs.FileInfo and fs.DirEntry.
type node struct {
	File
	children []fs.DirEntry
}

func (n *node) Name() string               { return path.Base(n.Path) }
func (n *node) Size() int64                { return n.File.Size }
func (n *node) ModTime() time.Time         { return time.Time{} }
func (n *node) IsDir() bool                { return n.File.Mode.IsDir() }
func (n *node) Sys() any                   { return nil }
func (n *node) Type() fs.FileMode          { return n.File.Mode.Type() }
func (n *node) Info() (fs.FileInfo, error) { return n, nil }

func (n *node) Mode() fs.FileMode {
	if n.IsDir() || n.File.Mode&0o100 != 0 {
		return n.Type() | 0o755
	}
	return 0o644
}

type openFile struct {
	io.ReadCloser
	node *node
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.node, nil }

type openFolder struct {
	node   *node
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.node.Path, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := slices.Clone(f.unread[:count])
	f.unread = f.unread[count:]
	return entries, nil
}
