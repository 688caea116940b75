package pages

import (
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/ui"
)

// A revision is one side of a comparison. The zero value has no files.
type revision struct {
	files        map[string]hub.File
	fsys         fs.FS
	capabilities audit.Capabilities
}

// changes compares a release with the one in "from", or else with the one before it.
func (s *site) changes(r *http.Request, rel *release) (string, any, error) {
	var data struct {
		From   string
		Gained audit.Capabilities
		Diffs  []ui.FileDiff
	}
	after, err := s.revision(r, rel)
	if err != nil {
		return "", nil, err
	}
	if data.From = r.FormValue("from"); data.From == "" {
		if data.From, err = s.previous(r, rel); err != nil {
			return "", nil, err
		}
	}
	var before revision
	if data.From != "" {
		old, err := s.release(r, data.From)
		if err != nil {
			return "", nil, err
		}
		if before, err = s.revision(r, old); err != nil {
			return "", nil, err
		}
		data.Gained = after.capabilities.Gained(before.capabilities)
	}
	data.Diffs, err = ui.Diff(compare(before, after, rel.FileURL))
	return "changes", data, err
}

// previous returns the last version before rel that can be installed, or "".
func (s *site) previous(r *http.Request, rel *release) (string, error) {
	passed := false
	for paging := (hub.Paging{Limit: registry.MaxPageSize}); ; {
		page, err := s.reg.Releases(r.Context(), &rel.Skill, paging)
		if err != nil {
			return "", err
		}
		for _, other := range page.Items {
			if passed && other.Installable() {
				return other.Version, nil
			}
			passed = passed || other.ID == rel.Release.ID
		}
		if paging.Cursor = page.NextCursor; paging.Cursor == "" {
			return "", nil
		}
	}
}

func (s *site) revision(r *http.Request, rel *release) (revision, error) {
	fsys, err := s.open(r, rel)
	if err != nil {
		return revision{}, err
	}
	rev := revision{files: rel.Files, fsys: fsys}
	report, err := s.reg.Report(r.Context(), rel.Release)
	if report != nil {
		rev.capabilities = report.Capabilities
	}
	return rev, err
}

func (rev revision) read(path string) ([]byte, error) {
	if _, ok := rev.files[path]; !ok {
		return nil, nil
	}
	return fs.ReadFile(rev.fsys, path)
}

func compare(before, after revision, page func(path string) string) (changes []ui.Change) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before.files)), maps.Keys(after.files))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		old, was := before.files[path]
		now, is := after.files[path]
		c := ui.Change{Path: path, Kind: "changed", URL: page(path), Size: old.Size + now.Size}
		switch {
		case !was:
			c.Kind = "added"
		case !is:
			c.Kind = "removed"
		case old.SHA256 == now.SHA256 && old.Executable == now.Executable:
			continue
		}
		if now.Executable && !old.Executable {
			c.Note = "It is now executable."
		} else if is && old.Executable && !now.Executable {
			c.Note = "It is no longer executable."
		}
		c.Read = func() ([]byte, []byte, error) {
			a, errBefore := before.read(path)
			b, errAfter := after.read(path)
			return a, b, errors.Join(errBefore, errAfter)
		}
		changes = append(changes, c)
	}
	return changes
}
