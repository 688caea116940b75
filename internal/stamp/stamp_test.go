package stamp

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStamps(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	missing := Take(path)
	if missing.Stale() {
		t.Error("a file that is still missing is stale")
	}
	if write(path, "one"); !missing.Differs() {
		t.Error("a new file does not differ")
	}
	content, identity := Take(path), Identity(path)
	if write(path, "two"); !content.Stale() || identity.Stale() {
		t.Errorf("after a write of the same size: content stale %v, identity stale %v", content.Stale(), identity.Stale())
	}
	write(path+".new", "two")
	if err := os.Rename(path+".new", path); err != nil || !identity.Stale() {
		t.Errorf("a replaced file kept its identity: %v", err)
	}
}
