package pages

import (
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry"
	"github.com/knack-skills/knack/internal/ui"
	"github.com/knack-skills/knack/skill"
)

func (s *site) overview(r *http.Request, rel *release) (string, any, error) {
	fsys, err := s.open(r, rel)
	if err != nil {
		return "", nil, err
	}
	var data struct {
		File     string
		Skill    *skill.Skill
		Document ui.Document
	}
	if data.Skill, err = skill.Load(fsys, rel.Slug); err != nil {
		return s.files(r, rel) // there is nothing to render, but the files can still be read
	}
	data.File = data.Skill.File
	content, err := fs.ReadFile(fsys, data.File)
	data.Document = ui.Rendered(data.File, content, rel.FileURL)
	return "overview", data, err
}

func (s *site) card(r *http.Request, rel *release) (string, any, error) {
	markdown, err := s.reg.Card(r.Context(), rel.Release)
	return "card", ui.Rendered(hub.CardFile, markdown, nil), err
}

func (s *site) files(*http.Request, *release) (string, any, error) { return "files", nil, nil }

func (s *site) file(r *http.Request, rel *release) (string, any, error) {
	path := r.PathValue("path")
	if path == "" {
		return s.files(r, rel)
	}
	file, ok := rel.Files[path]
	if !ok {
		return "", nil, notFound("this version has no such file")
	}
	fsys, err := s.open(r, rel)
	if err != nil {
		return "", nil, err
	}
	content, err := fs.ReadFile(fsys, path)
	if err != nil {
		return "", nil, err
	}
	data := struct {
		hub.File
		Document ui.Document
		Other    link // the other way to see it
	}{File: file}
	if r.FormValue("view") == "source" {
		data.Document = ui.Source(content)
		if ui.IsMarkdown(path) {
			data.Other = link{Text: "Preview", URL: rel.FileURL(path)}
		}
	} else if data.Document = ui.Rendered(path, content, rel.FileURL); data.Document.HTML != "" {
		data.Other = link{Text: "Source", URL: rel.SourceURL(path)}
	}
	return "file", data, nil
}

func (s *site) audit(r *http.Request, rel *release) (string, any, error) {
	report, err := s.reg.Report(r.Context(), rel.Release)
	if err != nil {
		return "", nil, err
	}
	var data struct {
		Audit  *ui.Audit
		Notice ui.Notice
		Events []registry.Event
	}
	switch {
	case report != nil:
		data.Audit = ui.NewAudit(report, func(file string, line int) string {
			if outer, _, inArchive := strings.Cut(file, "!/"); inArchive {
				return rel.FileURL(outer)
			}
			return rel.lineURL(file, line)
		})
	case rel.Release.ScanError != "":
		data.Notice = ui.Notice{Title: "The audit failed", Text: "Its publisher can ask for another by publishing the same files again."}
	default:
		data.Notice = ui.Notice{Icon: "pending", Title: "The audit has not finished", Text: "It usually takes a moment.", Link: rel.Here, LinkText: "Check again"}
	}
	data.Events, err = s.reg.Events(r.Context(), rel.Visit.Caller, rel.Ref())
	if _, refused := errors.AsType[*registry.Error](err); refused {
		err = nil // the record is for owners and admins
	}
	return "release-audit", data, err
}

func (s *site) versions(r *http.Request, rel *release) (string, any, error) {
	cursor := r.FormValue("cursor")
	page, err := s.reg.Releases(r.Context(), &rel.Skill, hub.Paging{Limit: pageSize, Cursor: hub.NullString(cursor)})
	if err != nil {
		return "", nil, err
	}
	data := struct {
		Releases    []registry.Release
		First, Next string
	}{Releases: page.Items}
	if cursor != "" {
		data.First = rel.URL("/versions")
	}
	if page.NextCursor != "" {
		data.Next = rel.URL("/versions", "cursor", string(page.NextCursor))
	}
	return "versions", data, nil
}
