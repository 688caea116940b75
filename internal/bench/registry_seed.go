package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/archive"
	"github.com/knack-skills/knack/internal/hubtest"
	"github.com/knack-skills/knack/internal/registry"
)

const (
	seededOwners = 500
	// One skill in popularEvery is downloaded enough to have look-alikes.
	popularEvery = 10
)

// seeded is a registry's data folder, filled from the corpus.
type seeded struct {
	data   string
	refs   []hub.Ref
	tokens []string // one for each owner
	tried  int
}

// grow publishes skills until there are count. The corpus is repeated under new names. To save
// time, nothing is synced to disk and every release gets the report of one harmless skill.
func (s *seeded) grow(ctx context.Context, corpus []corpusFile, count int) (err error) {
	harmless := audit.Scan(ctx, fstest.MapFS{"SKILL.md": {Data: []byte(hubtest.SkillFile("seed", "Count words."))}}, audit.Options{})
	reg, err := registry.Open(ctx, registry.Options{Data: s.data, NoSync: true, Audit: func(context.Context, fs.FS, audit.Options) *audit.Report {
		report := *harmless
		return &report
	}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, reg.Close()) }()
	owners, err := s.owners(ctx, reg)
	if err != nil {
		return err
	}

	notSlug, before := regexp.MustCompile(`[^a-z0-9]+`), len(s.refs)
	for refused := 0; len(s.refs) < count; s.tried++ {
		file, owner := corpus[s.tried%len(corpus)], owners[s.tried%len(owners)]
		slug := strings.Trim(notSlug.ReplaceAllString(strings.ToLower(file.folder), "-"), "-")
		if round := s.tried / len(corpus); round > 0 {
			slug = fmt.Sprint(slug, "-", round)
		}
		text := fmt.Appendf(bytes.Clone(file.text), "\nCopy c%x.\n", s.tried)
		_, err := reg.PublishFiles(ctx, owner, publication(slug), []archive.File{{
			Path: "SKILL.md", Size: int64(len(text)), Mode: 0o644,
			Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil },
		}})
		if _, isRefusal := errors.AsType[*registry.Error](err); isRefusal && refused < len(corpus) {
			refused++ // not every real skill is valid
			continue
		} else if err != nil {
			return err
		}
		s.refs, refused = append(s.refs, hub.Ref{Owner: owner.Handle, Slug: slug}), 0
	}
	if err := reg.Drain(ctx); err != nil {
		return err
	}
	for i := before; i < count; i += popularEvery {
		skill, err := reg.Skill(ctx, s.refs[i])
		if err != nil {
			return err
		}
		for range 10 + i%997 {
			reg.CountDownload(skill.ID)
		}
	}
	return nil
}

func (s *seeded) owners(ctx context.Context, reg *registry.Registry) ([]registry.Caller, error) {
	for len(s.tokens) < seededOwners {
		handle := fmt.Sprint("owner", len(s.tokens))
		if _, err := reg.EnsureUser(ctx, registry.Operator(), handle); err != nil {
			return nil, err
		}
		token, _, err := reg.CreateToken(ctx, registry.Operator(), registry.TokenOptions{Handle: handle})
		if err != nil {
			return nil, err
		}
		s.tokens = append(s.tokens, token)
	}
	callers := make([]registry.Caller, len(s.tokens))
	for i, token := range s.tokens {
		var err error
		if callers[i], err = reg.Authenticate(ctx, token); err != nil {
			return nil, err
		}
	}
	return callers, nil
}

func publication(slug string) hub.Publication {
	return hub.Publication{Slug: slug, DisplayName: slug, Version: "1.0.0", AcceptLicenseTerms: true}
}
