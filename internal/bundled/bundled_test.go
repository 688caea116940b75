package bundled

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read maps each path under dir to its type and content.
func read(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	fsys := os.DirFS(dir)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			data, _ := fs.ReadFile(fsys, name) // none for a folder
			found[name] = entry.Type().String() + string(data)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return found
}

func unpack(t *testing.T, cache string) string {
	t.Helper()
	dir, err := Dir(cache)
	if err != nil {
		t.Error(err)
	} else if diff := cmp.Diff(read(t, "skills"), read(t, dir)); diff != "" {
		t.Errorf("unpacked copy (-want +got):\n%s", diff)
	}
	return dir
}

func TestDirLeavesAnIntactCopyAlone(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "not", "yet")
	file := filepath.Join(unpack(t, cache), "writing-skills", "SKILL.md")
	before, err := os.Stat(file)
	must(t, err)
	unpack(t, cache)
	if after, err := os.Stat(file); err != nil || !os.SameFile(before, after) {
		t.Errorf("the file was replaced (%v)", err)
	}
}

func TestDirMends(t *testing.T) {
	const file = "writing-skills/SKILL.md"
	original, err := os.ReadFile(filepath.Join("skills", file))
	must(t, err)
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "notes"), []byte("mine"), 0o644))
	untouched := read(t, outside)

	write := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o644) }
	}
	link := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}
	for _, c := range []struct {
		name, path string
		put        func(path string) error
	}{
		{"deleted", file, os.RemoveAll},
		{"emptied", file, write("")},
		{"altered at the same size", file, write(strings.Replace(string(original), "skill", "SKILL", 1))},
		{"stray file", "SKILL.md", write("stray")},
		{"stray folder", "extra", func(path string) error { return os.CopyFS(path, os.DirFS(outside)) }},
		{"folder for a file", file, func(path string) error { return os.Mkdir(path, 0o755) }},
		{"file for the root", ".", write("")},
		{"link for a file", file, link(filepath.Join(outside, "notes"))},
		{"link for a folder", "writing-skills", link(outside)},
		{"link for the root", ".", link(outside)},
	} {
		t.Run(c.name, func(t *testing.T) {
			cache := t.TempDir()
			path := filepath.Join(unpack(t, cache), c.path)
			must(t, os.RemoveAll(path))
			must(t, c.put(path))
			unpack(t, cache)
			if diff := cmp.Diff(untouched, read(t, outside)); diff != "" {
				t.Errorf("a link's target changed:\n%s", diff)
			}
		})
	}
}

func TestConcurrentFirstRuns(t *testing.T) {
	for range 10 {
		cache := t.TempDir()
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() { unpack(t, cache) })
		}
		wg.Wait()
		if left, _ := os.ReadDir(cache); len(left) != 1 {
			t.Fatalf("the cache holds %v, want one folder", left)
		}
	}
}

func TestDirReportsAnUnusableCache(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o644))
	if dir, err := Dir(file); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("got %q, %v; want an error that names %s", dir, err, file)
	}
}

func BenchmarkDirPresent(b *testing.B) {
	cache := b.TempDir()
	for b.Loop() {
		_, err := Dir(cache)
		must(b, err)
	}
}
