//go:build unix

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "knack-conformance-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

var build = sync.OnceValue(func() error {
	const module = "../.."
	// Listing the source folders makes go test drop a cached result when a file in them changes.
	err := filepath.WalkDir(module, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binDir, module+"/cmd/knack").CombinedOutput(); err != nil {
		return fmt.Errorf("build knack: %w\n%s", err, out)
	}
	return nil
})

func knack(t *testing.T) string {
	t.Helper()
	must(t, build())
	return filepath.Join(binDir, "knack")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(data, into))
}

// testCase is a case.json, with a fresh copy of its home.
type testCase struct {
	Args []string
	Env  map[string]string
	Exit int

	dir, home string
}

func emptyHome(t *testing.T) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return home
}

// eachCase runs test on every case of a suite.
func eachCase(t *testing.T, suite string, test func(*testing.T, testCase)) {
	entries, err := os.ReadDir(filepath.Join("testdata", suite))
	must(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			c := testCase{dir: filepath.Join("testdata", suite, entry.Name()), home: emptyHome(t)}
			readJSON(t, filepath.Join(c.dir, "case.json"), &c)
			must(t, os.CopyFS(c.home, os.DirFS(filepath.Join(c.dir, "home"))))
			test(t, c)
		})
	}
}

// run runs knack in the case's home and returns its output, with the home written as $HOME.
func (c testCase) run(t *testing.T, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), knack(t), args...)
	cmd.Dir = c.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home}
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+strings.ReplaceAll(value, "$HOME", c.home))
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != c.Exit {
		t.Fatalf("knack %s: %v, want exit status %d\n%s%s", strings.Join(args, " "), err, c.Exit, out, &stderr)
	}
	return bytes.ReplaceAll(out, []byte(c.home), []byte("$HOME"))
}

func decode[T any](t *testing.T, out []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(out, &value); err != nil {
		t.Fatalf("stdout is not one JSON document: %v\n%s", err, out)
	}
	return value
}

// match checks that got holds everything in want. Objects may have more fields, lists must agree
// in length and order, and the wording of an error is free.
func match(t *testing.T, at string, want, got any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for key, value := range want {
				if at+"."+key != ".error.message" {
					match(t, at+"."+key, value, got[key])
				}
			}
			return
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				match(t, fmt.Sprintf("%s[%d]", at, i), want[i], got[i])
			}
			return
		}
	default:
		if want == got {
			return
		}
	}
	wantJSON, _ := json.Marshal(want)
	gotJSON, _ := json.Marshal(got)
	t.Errorf("%s:\nwant %.400s\n got %.400s", at, wantJSON, gotJSON)
}
