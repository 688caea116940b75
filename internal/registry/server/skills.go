package server

import (
	"slices"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry"
)

// pageOf answers with a page whose items are put in their wire form.
func pageOf[T, W any](page *hub.Page[T], err error, wire func(*T) W) (*reply, error) {
	if err != nil {
		return nil, err
	}
	out := hub.Page[W]{NextCursor: page.NextCursor}
	for i := range page.Items {
		out.Items = append(out.Items, wire(&page.Items[i]))
	}
	return answer(out, nil)
}

func (s *Server) list(req *request) (*reply, error) {
	paging, err := req.paging()
	if err != nil {
		return nil, err
	}
	opts := hub.ListOptions{Paging: paging, Sort: req.query.Get("sort"), Prefix: req.query.Get("prefix")}
	page, err := s.reg.List(req.Context(), registry.ListOptions{ListOptions: opts, Owner: req.ref().Owner})
	return pageOf(page, err, (*registry.Skill).Item)
}

func (s *Server) detail(req *request) (*reply, error) {
	return answer(s.reg.Detail(req.Context(), req.ref()))
}

func (s *Server) versions(req *request) (*reply, error) {
	paging, err := req.paging()
	if err != nil {
		return nil, err
	}
	skill, err := s.reg.Skill(req.Context(), req.ref())
	if err != nil {
		return nil, err
	}
	page, err := s.reg.Releases(req.Context(), skill, paging)
	return pageOf(page, err, (*registry.Release).Wire)
}

func (s *Server) release(req *request) (*registry.Skill, *registry.Release, error) {
	return s.reg.Release(req.Context(), req.ref(), req.selector())
}

func (s *Server) version(req *request) (*reply, error) {
	skill, rel, err := s.release(req)
	if err != nil {
		return nil, err
	}
	doc := hub.VersionDetail{Skill: hub.SkillName{Slug: skill.Slug, DisplayName: skill.DisplayName}, Version: *rel.Wire()}
	doc.Version.Files, err = s.reg.Files(req.Context(), rel)
	return answer(doc, err)
}

func (s *Server) resolve(req *request) (*reply, error) {
	return answer(s.reg.Resolve(req.Context(), req.ref(), req.query.Get("hash")))
}

// mine pages by skill, and gives all the releases of each.
func (s *Server) mine(req *request) (*reply, error) {
	paging, err := req.paging()
	if err != nil {
		return nil, err
	}
	page, err := s.reg.Mine(req.Context(), req.caller, paging)
	if err != nil {
		return nil, err
	}
	out := hub.Page[hub.OwnRelease]{NextCursor: page.NextCursor}
	for _, skill := range page.Items {
		tags := map[string][]string{}
		for tag, version := range skill.Tags {
			tags[version] = append(tags[version], tag)
		}
		for _, rel := range skill.Releases {
			slices.Sort(tags[rel.Version])
			out.Items = append(out.Items, hub.OwnRelease{
				OwnerHandle: skill.Owner.Handle, Slug: skill.Slug, Version: rel.Version, CreatedAt: rel.CreatedAt,
				Tags: tags[rel.Version], Security: registry.Security(&rel), Deleted: rel.DeletedAt != 0 || skill.DeletedAt != 0,
			})
		}
	}
	return answer(out, nil)
}
