//go:build unix

package bundled

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestTempDirMustBePrivate(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(dir string) error
		ok      bool
	}{
		"new":            {func(string) error { return nil }, true},
		"used before":    {func(dir string) error { return os.Mkdir(dir, 0o700) }, true},
		"sticky parent":  {func(dir string) error { return os.Chmod(filepath.Dir(dir), 0o777|fs.ModeSticky) }, true},
		"open parent":    {func(dir string) error { return os.Chmod(filepath.Dir(dir), 0o777) }, false},
		"open to others": {func(dir string) error { return errors.Join(os.Mkdir(dir, 0o700), os.Chmod(dir, 0o777)) }, false},
		"link":           {func(dir string) error { return os.Symlink(".", dir) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			must(t, os.Chmod(temp, 0o700))
			t.Setenv("TMPDIR", temp)
			must(t, c.prepare(filepath.Join(temp, fmt.Sprintf("knack-%d", os.Geteuid()))))
			if _, err := TempDir(); (err == nil) != c.ok {
				t.Errorf("error %v, want success: %v", err, c.ok)
			}
		})
	}
}
