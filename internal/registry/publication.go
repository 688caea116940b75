package registry

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/text"
)

// cleanPublication checks all but the files, and returns p as it is to be stored.
func cleanPublication(c Caller, p hub.Publication) (_ hub.Publication, err error) {
	if err := c.needAccount(ScopeWrite); err != nil {
		return p, err
	}
	p.OwnerHandle = cmp.Or(cleanHandle(p.OwnerHandle), c.Handle)
	if p.Slug, err = cleanSlug(p.Slug); err != nil {
		return p, err
	}
	p.Version = strings.TrimSpace(p.Version)
	if v := "v" + p.Version; semver.Canonical(v)+semver.Build(v) != v || len(p.Version) > maxWord {
		return p, refuse(ErrInvalid, "%.80q is not a version; write it as 1.2.3 or 1.2.3-beta.1", p.Version)
	}
	p.DisplayName, p.Changelog = text.Line(p.DisplayName), text.Block(p.Changelog)
	if p.Tags = slices.Clone(p.Tags); len(p.Tags) == 0 {
		p.Tags = []string{latestTag}
	}
	if len(p.Tags) > maxTags || len(p.Topics)+len(p.Categories) > maxTopics {
		return p, refuse(ErrInvalid, "a release can have %d tags and %d topics at most", maxTags, maxTopics)
	}
	for i := range p.Tags {
		if p.Tags[i], err = cleanTag(p.Tags[i]); err != nil {
			return p, err
		}
	}
	topics := slices.Concat(p.Topics, p.Categories)
	p.Topics, p.Categories = nil, nil
	for _, topic := range topics {
		if topic = text.Line(topic); topic != "" && !slices.Contains(p.Topics, topic) {
			p.Topics, err = append(p.Topics, topic), cmp.Or(err, checkLength("topic", topic, maxWord))
		}
	}
	return p, cmp.Or(err, checkSource(p.Source), checkLength("display name", p.DisplayName, maxName), checkLength("changelog", p.Changelog, maxChangelog))
}

func cleanSlug(slug string) (string, error) {
	if slug = strings.ToLower(strings.TrimSpace(slug)); !hub.ValidSlug(slug) {
		return "", refuse(ErrInvalid, "%.120q is not a slug; use 3 to 96 letters and digits, with single hyphens between them", slug)
	}
	return slug, nil
}

func cleanTag(tag string) (string, error) {
	if tag = strings.ToLower(strings.TrimSpace(tag)); !hub.ValidHandle(tag) {
		return "", refuse(ErrInvalid, "%.60q is not a tag; use up to 40 letters and digits, with . _ or - between them", tag)
	}
	return tag, nil
}

// checkSource makes sure that a claim is safe to show, not that it is true.
func checkSource(s *hub.PublishSource) error {
	if s == nil {
		return nil
	}
	for _, field := range []string{s.Kind, s.URL, s.Repo, s.Ref, s.Commit, s.Path} {
		if len(field) > maxPath || field != text.Line(field) {
			return refuse(ErrInvalid, "each part of the source must be one plain line of up to %d bytes", maxPath)
		}
	}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.User != nil || u.Scheme != "https" && u.Scheme != "http") {
		return refuse(ErrInvalid, "the source's URL must be a web address with no user name or password in it")
	}
	return nil
}

// requestHash tells a repeated request, down to its tickets, from a second try at a version.
func requestHash(p hub.Publication) (string, error) {
	data, err := json.Marshal(p)
	return hashOf(string(data)), err
}
