package lockfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/source"
)

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestALockTravelsWithItsRepository(t *testing.T) {
	here, there, outside := t.TempDir(), t.TempDir(), t.TempDir()
	save(t, filepath.Join(here, ".git", "HEAD"), "")
	f := File{Skills: map[string]Entry{
		"near": {Source: source.Origin{Kind: source.Folder, URL: filepath.Join(here, "shared", "near")}},
		"far":  {Source: source.Origin{Kind: source.Folder, URL: outside}},
		"git":  {Source: source.Origin{Kind: source.Git, URL: "https://al:secret@git.example/r"}},
		"ssh":  {Source: source.Origin{Kind: source.Git, URL: "ssh://git@git.example/r"}},
	}}
	data, err := f.Encode(filepath.Join(here, "app", Name))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(there, "app", Name)
	save(t, path, "\uFEFF"+strings.ReplaceAll(string(data), "\n", "\r\n"))
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"near": filepath.Join(there, "shared", "near"), "far": outside,
		"git": "https://git.example/r", "ssh": "ssh://git@git.example/r"} {
		if url := got.Skills[name].Source.URL; url != want {
			t.Errorf("%s is at %q, want %q", name, url, want)
		}
	}
	save(t, filepath.Join(there, ".git", "HEAD"), "")
	if again, _ := got.Encode(path); string(again) != string(data) {
		t.Errorf("the text changed from\n%s\nto\n%s", data, again)
	}
}

func TestDamage(t *testing.T) {
	for text, want := range map[string]string{
		"{\n<<<<<<< HEAD\n=======\n>>>>>>> b\n}": "merge conflict",
		`{"version":1,"skills":{"a":{}}}`:        `"a" has no source`,
		`{"skills":{}}`:                          `needs "version"`,
		`{"version":2}`:                          "upgrade knack",
	} {
		path := filepath.Join(t.TempDir(), Name)
		save(t, path, text)
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
