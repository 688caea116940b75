package mcp_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// newHome unpacks testdata/home.txtar.
func newHome(t *testing.T) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the home has links and a shell script")
	}
	archive, err := txtar.ParseFile("testdata/home.txtar")
	must(t, err)
	home := t.TempDir()
	for _, file := range archive.Files {
		path := filepath.Join(home, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if link, ok := strings.CutSuffix(path, ".link"); ok {
			must(t, os.Symlink(strings.TrimSpace(string(file.Data)), link))
		} else {
			must(t, os.WriteFile(path, file.Data, 0o644))
		}
	}
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
