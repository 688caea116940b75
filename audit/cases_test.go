package audit

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
)

// A labelledCase is an inert skill in a txtar file. The lines before its files give "label: misuse"
// or "label: ordinary", and "escapes: yes" if \uXXXX in the files stands for the character.
type labelledCase struct {
	name   string
	misuse bool
	files  fstest.MapFS
}

func readCase(t *testing.T, path string) labelledCase {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(line, ":")
		header[key] = strings.TrimSpace(value)
	}
	if label := header["label"]; label != "misuse" && label != "ordinary" {
		t.Fatalf("%s has the label %q", path, label)
	}
	c := labelledCase{strings.TrimSuffix(filepath.Base(path), ".txtar"), header["label"] == "misuse", fstest.MapFS{}}
	for _, f := range archive.Files {
		if header["escapes"] == "yes" {
			f.Data = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}`).ReplaceAllFunc(f.Data, func(escape []byte) []byte {
				r, _, _, err := strconv.UnquoteChar(string(escape), 0)
				if err != nil {
					t.Fatalf("%s: %s is no character", path, escape)
				}
				return []byte(string(r))
			})
		}
		c.files[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	return c
}

// TestCases measures each folder of testdata/cases apart; -v shows the figures. Only the folder
// that the rules were tuned on must meet the targets, so that nobody tunes on the others to pass.
func TestCases(t *testing.T) {
	const root = "testdata/cases"
	sets, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range sets {
		if !set.IsDir() {
			continue
		}
		t.Run(set.Name(), func(t *testing.T) {
			paths, _ := filepath.Glob(filepath.Join(root, set.Name(), "*.txtar"))
			misuse, ordinary := map[Status][]string{}, map[Status][]string{}
			for _, path := range paths {
				c := readCase(t, path)
				group := ordinary
				if c.misuse {
					group = misuse
				}
				status := Scan(t.Context(), c.files, Options{Name: c.name}).Status
				if status == Error {
					t.Errorf("%s was not audited to the end", c.name)
				}
				group[status] = append(group[status], c.name)
			}
			cases, caught := atLeast(misuse, Pass), atLeast(misuse, Review)
			lookAlikes, flagged := atLeast(ordinary, Pass), atLeast(ordinary, Review)
			t.Logf("model-labelled misuse: of %d, %d caught at Warn or worse and %d at Review or worse", cases, atLeast(misuse, Warn), caught)
			t.Logf("  only Review: %v; missed: %v", misuse[Review], misuse[Pass])
			t.Logf("model-labelled look-alikes: of %d, %d flagged at Warn or worse and %d at Review or worse", lookAlikes, atLeast(ordinary, Warn), flagged)
			t.Logf("  Review: %v; Warn: %v; Malicious: %v", ordinary[Review], ordinary[Warn], ordinary[Malicious])
			switch {
			case cases == 0 || lookAlikes == 0:
				t.Error("a set needs cases of both labels")
			case set.Name() == "tuning" && (caught*100 < cases*90 || flagged*100 > lookAlikes*5):
				t.Error("want 90% of misuse caught, and at most 5% of look-alikes flagged")
			}
		})
	}
}

func atLeast(names map[Status][]string, least Status) (n int) {
	for status, list := range names {
		if status >= least {
			n += len(list)
		}
	}
	return n
}
