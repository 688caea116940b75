package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/knack-skills/knack/internal/json5"
	"github.com/knack-skills/knack/internal/text"
)

const mebibyte = 1 << 20

var errNotRegular = errors.New("not a regular file")

// file is one parsed JSON5 file.
type file struct {
	path string
	raw  []byte // as it is on disk; nil if it is not there
	text []byte // as UTF-8, edits included
	root *json5.Node
}

func openFile(path string, limit int64) (*file, error) {
	raw, err := readRegular(path, limit)
	if err != nil {
		return nil, err
	}
	content, err := text.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f := &file{path: path, raw: raw}
	return f, f.setText(content)
}

// setText parses content as the file's text. A blank file is an empty object.
func (f *file) setText(content []byte) error {
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{\n}\n")
	}
	root, err := json5.Parse(content)
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		return &Error{File: f.path, Line: syntax.Line, Column: syntax.Column, Msg: syntax.Msg}
	}
	f.text, f.root = content, root
	return err
}

// readRegular reads a file, but neither a huge one nor a pipe, which would block.
func readRegular(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > limit:
		return nil, fmt.Errorf("read %s: larger than the limit of %d bytes", path, limit)
	}
	return os.ReadFile(path)
}

// readText is readRegular for text in any encoding that has a byte order mark.
func readText(path string, limit int64) ([]byte, error) {
	raw, err := readRegular(path, limit)
	if err != nil {
		return nil, err
	}
	return text.Decode(raw)
}

func (f *file) document() json5.Document { return json5.Document{Text: f.text, Root: f.root} }
