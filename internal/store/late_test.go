package store

import (
	"errors"
	"testing"
)

func TestAWriteJustBeforeTheSwapIsKept(t *testing.T) {
	for _, how := range []string{"exchange", "renames", "remove"} {
		t.Run(how, func(t *testing.T) {
			home := t.TempDir()
			s := open(t, home)
			put(t, s, "demo", "1")
			if how == "renames" {
				s.exchange = func(_, _ string) error { return errors.ErrUnsupported }
			}
			s.reached = func(step string) {
				if step == "drafted" {
					write(t, s.Dir("demo"), "diary.md", "saved just now")
				}
			}
			change, want := func() (*Result, error) { return update(s, "demo", "2", false) }, "2"
			if how == "remove" {
				change, want = func() (*Result, error) { return s.Remove(t.Context(), "demo") }, ""
			}
			result, err := change()
			must(t, err)
			equal(t, "edits", result.Edits, []Change{{".", Modified}})
			equal(t, "version", whole(t, s, "demo"), want)
			noDebris(t, home)

			s = open(t, home)
			_, err = s.Rollback(t.Context(), "demo", 0)
			must(t, err)
			equal(t, "version", whole(t, s, "demo"), "1")
			equal(t, "the late file", read(s.Dir("demo"), "diary.md"), "saved just now")
		})
	}
}
