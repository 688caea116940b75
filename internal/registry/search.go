package registry

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry/db"
	"github.com/knack-skills/knack/internal/registry/lookalike"
	"github.com/knack-skills/knack/internal/search"
)

// The limits of a search.
const (
	MaxQueryLength   = 1000 // characters
	MaxSearchResults = 100

	defaultSearchResults = 20
)

// searchViews are apart because a skill's details need only the names, which load far sooner.
// The zero value is ready, as the field search of [Registry].
type searchViews struct {
	text  follower[textView, *textView]
	names follower[nameView, *nameView]
}

type textView struct{ search.Live }

func (*textView) needsDigests() bool { return true }

func (v *textView) apply(c *db.SearchChange) {
	if !c.Listed {
		v.Remove(c.SkillID)
	} else if c.Digest != nil {
		v.Put(c.SkillID, c.Digest, c.Slug, c.DisplayName, c.Owner.Handle+"/"+c.Slug)
	}
	v.SetUse(c.SkillID, use(c.Stats))
}

type nameView struct{ lookalike.Set }

func (*nameView) needsDigests() bool { return false }

func (v *nameView) apply(c *db.SearchChange) {
	if !c.Listed {
		v.Remove(c.SkillID)
		return
	}
	v.Put(named(&Skill{ID: c.SkillID, Owner: c.Owner, Skill: hub.Skill{Slug: c.Slug, DisplayName: c.DisplayName, Stats: c.Stats}}))
}

func named(s *Skill) lookalike.Skill {
	return lookalike.Skill{ID: s.ID, Owner: s.Owner.Handle, Slug: s.Slug, DisplayName: s.DisplayName, Use: use(s.Stats), Verified: s.Owner.Verified}
}

// use counts stars and installs for more than downloads, since each takes an account.
func use(s hub.Stats) int64 { return s.Downloads + 5*(s.Installs+s.Stars) }

// refreshSearch loads the indexes before a reader has to, and brings in download counts.
func (r *Registry) refreshSearch(ctx context.Context) error {
	return errors.Join(r.search.names.catchUp(ctx, r), r.search.text.catchUp(ctx, r))
}

// LookAlikes returns the well-known skills of other owners that s could be taken for.
func (r *Registry) LookAlikes(ctx context.Context, s *Skill) (found []hub.LookAlike, _ error) {
	err := r.search.names.read(ctx, r, func(v *nameView) { found = v.Of(named(s)) })
	return found, err
}

// Found is a skill that a search found. It has the fields that a result shows, and no others.
type Found struct {
	Skill
	Score      float64
	LookAlikes []hub.LookAlike
}

// Result returns the match as the protocol has it.
func (f *Found) Result() hub.SearchResult {
	return hub.SearchResult{
		Score: f.Score, Slug: f.Slug, DisplayName: f.DisplayName, Source: hub.SourceRegistry, OwnerHandle: f.Owner.Handle,
		Summary: f.Summary, Version: f.Latest.Version, UpdatedAt: f.UpdatedAt,
		Verified: f.Owner.Verified, Audit: f.Latest.Audit(), LookAlikes: f.LookAlikes,
	}
}

// Search returns the listed skills that match any word of query: those that it
// names first, then by their text, which use raises a little. No character is syntax.
func (r *Registry) Search(ctx context.Context, query string, opts hub.SearchOptions) ([]Found, error) {
	if utf8.RuneCountInString(query) > MaxQueryLength {
		return nil, refuse(ErrInvalid, "the query is over %d characters; shorten it", MaxQueryLength)
	}
	limit := min(opts.Limit, MaxSearchResults)
	if limit <= 0 {
		limit = defaultSearchResults
	}
	var matches []search.Match
	if err := r.search.text.read(ctx, r, func(v *textView) { matches = v.Find(query, limit) }); err != nil || len(matches) == 0 {
		return nil, err
	}

	// The database has the last word on what shows, even if another process has only just changed it.
	ids := make([]int64, len(matches))
	for i, m := range matches {
		ids[i] = m.ID
	}
	skills, err := r.db.ListedSkills(ctx, ids)
	if err != nil {
		return nil, err
	}
	found := make([]Found, 0, len(skills))
	for _, m := range matches {
		i := slices.IndexFunc(skills, func(s Skill) bool { return s.ID == m.ID })
		if i < 0 || opts.Exact && !isNamed(&skills[i], query) {
			continue
		}
		likes, err := r.LookAlikes(ctx, &skills[i])
		if err != nil {
			return nil, err
		}
		found = append(found, Found{skills[i], m.Score, likes})
	}
	return found, nil
}

func isNamed(s *Skill, query string) bool {
	name := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(query), "@"))
	return name == s.Slug || name == s.Owner.Handle+"/"+s.Slug
}
