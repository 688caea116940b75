package tempdir

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestOnlyADeadProcessLosesItsFolder(t *testing.T) {
	const child = "KNACK_TEST_ABANDON"
	if os.Getenv(child) == "" {
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		t.Setenv("TMP", temp)
	}
	mine, remove, err := Make()
	if err != nil {
		t.Fatal(err)
	}
	if os.Getenv(child) != "" {
		return
	}
	t.Setenv(child, "1")
	for range 3 {
		if out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name()).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); len(left) != 2 {
		t.Errorf("want this process's folder and the last child's, have %q", left)
	}
	if _, err := os.Stat(mine); err != nil {
		t.Error(err)
	}
	if err := remove(); err != nil {
		t.Error(err)
	}
	if err := os.MkdirAll(filepath.Join(os.TempDir(), prefix+"orphan", filesName), 0o700); err != nil {
		t.Fatal(err)
	}
	clearAbandoned()
	if left, _ := os.ReadDir(os.TempDir()); len(left) != 0 {
		t.Errorf("left: %v", left)
	}
}
