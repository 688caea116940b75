package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"

	"github.com/knack-skills/knack/internal/atomicfile"
)

const (
	privateDir  = 0o700
	privateFile = 0o600

	versionsKept = 10
)

func (f *file) save(paths Paths) error {
	data, err := f.encode()
	if err != nil {
		return err
	}
	if len(f.raw) > 0 {
		if err := f.keepVersion(filepath.Join(paths.Data, "config-history")); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(f.path), privateDir); err != nil {
		return err
	}
	return atomicfile.Write(f.path, data, privateFile)
}

// encode returns the text in the encoding that the file had.
func (f *file) encode() ([]byte, error) {
	switch {
	case bytes.HasPrefix(f.raw, []byte("\xEF\xBB\xBF")):
		return append([]byte("\uFEFF"), f.text...), nil
	case bytes.HasPrefix(f.raw, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(f.text)
	case bytes.HasPrefix(f.raw, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(f.text)
	}
	return f.text, nil
}

// keepVersion saves the file as it was to NAME.1, after moving the earlier versions up by one.
func (f *file) keepVersion(dir string) error {
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return err
	}
	version := func(n int) string { return filepath.Join(dir, fmt.Sprintf("%s.%d", filepath.Base(f.path), n)) }
	for n := versionsKept; n > 1; n-- {
		if err := os.Rename(version(n-1), version(n)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return atomicfile.Write(version(1), f.raw, privateFile)
}
