package hublock

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTreeHashFollowsJavaScript(t *testing.T) {
	file := func(quoted string) string { return `{"path":"` + quoted + `","type":"file","sha256":"1"}` }
	text := `[{"path":"a","type":"directory"},` + file("a/<&>") + "," + file("a-b") + "," + file(`q\"\n\u0001`+"\u2028") + "," + file("😀") + "," + file("～") + "]"
	got := TreeHash(map[string]string{"～": "1", "😀": "1", "a-b": "1", "a/<&>": "1", "a": "", "q\"\n\x01\u2028": "1"})
	if want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALockUnderTheFormerNameAsWindowsSavesIt(t *testing.T) {
	dir := t.TempDir()
	text := "\uFEFF{\"version\":1,\r\n" + `"skills":{"skills-sh:a/b/kit":{"version":"c0ffee","installedAt":5,"sourceRef":"skills-sh:a/b/kit"}}}`
	if err := errors.Join(os.Mkdir(filepath.Join(dir, FormerDir), 0o755), os.WriteFile(filepath.Join(dir, FormerDir, "lock.json"), []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	l, err := ReadLock(dir)
	if err != nil {
		t.Fatal(err)
	}
	const key = "skills-sh:a/b/kit"
	if o := l.Skills[key].Origin(key); o.Slug != "kit" || o.SourceRef != key || o.InstalledVersion != "c0ffee" || !l.Skills[key].Describes(o) {
		t.Errorf("got %+v", o)
	}
}
