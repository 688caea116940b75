package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/parallel"
	"github.com/knack-skills/knack/internal/stamp"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

const (
	// maxDepth is how far below a root a skill may lie; root/x is at depth 1.
	maxDepth = 6
	// searchDepth is how far the search goes on, only to name skills that lie too deep.
	searchDepth = 16
	// maxFolders stops the search of a root that is really a whole disk.
	maxFolders = 500_000

	// OpenClaw's defaults. knack does not apply them, and says where they bite.
	openClawExtraDepth  = 2
	openClawPluginDepth = 1
	openClawPerRoot     = 200
)

const (
	codeDeepInPlugin   = "deep-in-plugin"
	codeDeepInExtraDir = "deep-in-extra-dir"
)

// A walk finds the skills under one root. It goes level by level, reading
// each level's folders in parallel, so its result does not depend on timing.
type walk struct {
	root   Root
	real   string // root.Dir with links resolved
	limits config.Skills
	// trusted holds the resolved skills.load.allowSymlinkTargets.
	trusted []string
	memory  *memory // of earlier walks, or nil

	seen        map[string]bool
	found       []*Copy
	diagnostics []skill.Diagnostic
}

// A place is a folder waiting to be read.
type place struct {
	dir, real string
	depth     int
	link      string // the link that leads here, if one does
	inSkills  bool   // the root is named "skills", or the path runs through its child of that name
}

// A visit is what one folder held.
type visit struct {
	found       *Copy
	below       []place
	diagnostics []skill.Diagnostic

	inside, outside *stamp.Set // as in folder
}

func (v *visit) report(severity skill.Severity, code, path, fix, format string, args ...any) {
	v.diagnostics = append(v.diagnostics, skill.Diagnostic{
		Severity: severity, Code: code, Path: path, Fix: fix, Message: fmt.Sprintf(format, args...),
	})
}

// discover returns the skills under root in path order.
func discover(root Root, settings config.Skills) ([]*Copy, []skill.Diagnostic) {
	return walkRoot(root, settings, nil)
}

func walkRoot(root Root, settings config.Skills, m *memory) ([]*Copy, []skill.Diagnostic) {
	var top visit
	realDir, err := filepath.EvalSymlinks(root.Dir)
	if err != nil {
		if _, lstatErr := os.Lstat(root.Dir); lstatErr == nil || root.named || !errors.Is(err, fs.ErrNotExist) {
			top.report(skill.Warning, "root-unreadable", root.Dir, "restore the folder, or remove what points to it",
				"this skills folder cannot be opened: %v", cause(err))
		}
		return nil, top.diagnostics
	}
	s := &walk{root: root, real: realDir, limits: settings, memory: m}
	for _, dir := range settings.Load.AllowSymlinkTargets {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			s.trusted = append(s.trusted, target)
		}
	}
	expected := 0
	if m != nil {
		m.obey(rules{realDir, s.trusted, settings.Limits})
		expected = len(m.records)
	}
	s.seen = make(map[string]bool, expected)
	s.seen[realDir] = true

	level := []place{{dir: root.Dir, real: realDir, inSkills: filepath.Base(root.Dir) == "skills"}}
	for len(level) > 0 {
		if level[0].depth > searchDepth || len(s.seen) > maxFolders {
			top.report(skill.Warning, "search-stopped", level[0].dir, "name a narrower folder as the root",
				"the search of %s stopped here, with %s unread: it ends at depth %d or %d folders",
				root.Dir, text.Count(len(level), "folder"), searchDepth, maxFolders)
			break
		}
		level = s.descend(level)
	}
	slices.SortFunc(s.found, func(a, b *Copy) int { return cmp.Compare(a.Dir, b.Dir) })
	s.capCount(&top)
	return s.found, append(s.diagnostics, top.diagnostics...)
}

func (s *walk) visits(level []place) []*visit {
	if s.memory != nil {
		return s.memory.visits(level, s.visit)
	}
	visits, all := make([]*visit, len(level)), make([]visit, len(level))
	parallel.For(len(level), func(i int) {
		visits[i] = &all[i]
		s.visit(level[i], visits[i])
	})
	return visits
}

// descend reads one level and returns the next.
func (s *walk) descend(level []place) []place {
	var next, links []place
	for _, v := range s.visits(level) {
		next = slices.Grow(next, len(v.below))
		if v.found != nil {
			s.found = append(s.found, v.found)
		}
		s.diagnostics = append(s.diagnostics, v.diagnostics...)
		for _, p := range v.below {
			if p.link != "" {
				links = append(links, p)
			} else if !s.seen[p.real] {
				s.seen[p.real] = true
				next = append(next, p)
			}
		}
	}
	for _, p := range links { // last, so that a folder is known by its own path
		if s.seen[p.real] {
			s.diagnostics = append(s.diagnostics, skill.Diagnostic{
				Severity: skill.Info, Code: "link-repeats", Path: p.link,
				Message: fmt.Sprintf("this link leads to %s, which is searched already", p.real),
			})
			continue
		}
		s.seen[p.real] = true
		next = append(next, p)
	}
	return next
}

func (s *walk) visit(p place, v *visit) {
	entries, err := os.ReadDir(p.dir)
	if err != nil {
		v.report(skill.Error, "folder-unreadable", p.dir, "check that it is a folder which you may read",
			"this folder cannot be read: %v", cause(err))
		return
	}
	isRoot := p.real == s.real
	if isSkill := s.load(p, entries, v); isSkill {
		if !isRoot || s.root.Source == Extra {
			return
		}
		if v.found != nil {
			v.report(skill.Warning, "stray-skill-file", v.found.Path(), "move it into a folder of its own",
				"this file lies directly in a skills folder, where it makes OpenClaw ignore every skill beside it")
			v.diagnostics[len(v.diagnostics)-1].Skill = v.found.Name
		}
	}
	v.below = make([]place, 0, len(entries))
	for _, e := range entries {
		name := e.Name()
		if name[0] == '.' || name == "node_modules" {
			continue
		}
		child := place{dir: join(p.dir, name), depth: p.depth + 1, inSkills: p.inSkills}
		if child.real = child.dir; p.real != p.dir {
			child.real = join(p.real, name)
		}
		if isRoot && name == "skills" && !s.root.plugin { // a checked-out repository keeps its skills there
			child.depth, child.inSkills = 0, true
		}
		if e.IsDir() || isLink(e) && s.follow(&child, p, v) {
			v.below = append(v.below, child)
		}
	}
	if most := s.limits.Limits.MaxCandidatesPerRoot; most != nil && len(v.below) > *most {
		for _, cut := range v.below[max(*most, 0):] {
			v.report(skill.Warning, "over-limit", cut.dir, "raise or unset skills.limits.maxCandidatesPerRoot",
				"%s was not searched: skills.limits.maxCandidatesPerRoot keeps the first %d folders", filepath.Base(cut.dir), *most)
			v.diagnostics[len(v.diagnostics)-1].Skill = filepath.Base(cut.dir)
		}
		v.below = v.below[:max(*most, 0)]
	}
}

// follow resolves a link and reports whether it is a folder that may be searched.
func (s *walk) follow(link *place, parent place, v *visit) bool {
	defer func(before int) {
		if len(v.diagnostics) > before {
			v.diagnostics[before].Skill = filepath.Base(link.dir)
		}
	}(len(v.diagnostics))

	v.outside.AddIdentity(link.dir)
	info, err := os.Stat(link.dir)
	if err == nil && !info.IsDir() {
		return false
	}
	var target string
	if err == nil {
		target, err = resolve(link.dir)
		v.outside.AddIdentity(target)
	}
	switch {
	case err != nil:
		v.report(skill.Error, "link-broken", link.dir, "point the link at a skill's folder, or remove it",
			"this link leads nowhere: %v", cause(err))
	case within(target, parent.real):
		v.report(skill.Warning, "link-loop", link.dir, "remove the link", "this link leads back to %s, which holds it", target)
	case !s.mayReach(target):
		fix := "copy the skill here"
		if s.takesTrustedLinks() {
			fix = fmt.Sprintf("add %s to skills.load.allowSymlinkTargets, or copy the skill here", target)
		}
		v.report(skill.Error, "link-escapes", link.dir, fix, "this link leads out of %s, to %s, and was not followed", s.root.Dir, target)
	default:
		link.link, link.dir, link.real = link.dir, target, target
		return true
	}
	return false
}

// mayReach keeps a checked-out or agent-written root from pulling in files
// from elsewhere. The managed and personal roots are the user's own.
func (s *walk) mayReach(target string) bool {
	return s.root.Source == Managed || s.root.Source == Personal || within(s.real, target) ||
		s.takesTrustedLinks() && withinAny(s.trusted, target)
}

func (s *walk) takesTrustedLinks() bool {
	return s.root.Source == Workspace || s.root.Source == Project || s.root.Source == Extra
}

// load reads the skill in a folder. It reports whether the folder is one,
// even if it then fails to load.
func (s *walk) load(p place, entries []fs.DirEntry, v *visit) bool {
	dir := &folder{dir: p.dir, real: p.real, entries: entries, trusted: s.trusted, inside: v.inside, outside: v.outside}
	name := filepath.Base(p.dir)
	loaded, err := skill.Load(dir, name)
	if errors.Is(err, skill.ErrNoSkill) {
		return false
	}
	if err != nil {
		d, ok := errors.AsType[*skill.Diagnostic](err)
		if !ok {
			d = &skill.Diagnostic{Severity: skill.Error, Code: "unreadable", Message: err.Error()}
		}
		d.Path, d.Skill = filepath.Join(p.dir, d.Path), cmp.Or(d.Skill, name)
		v.diagnostics = append(v.diagnostics, *d)
		return true
	}

	c := &Copy{Skill: loaded, Dir: p.dir, Source: s.root.Source, real: p.real, trusted: s.trusted, originSlug: dir.originSlug()}
	for i := range c.Diagnostics {
		d := &c.Diagnostics[i]
		d.Path, d.Skill = filepath.Join(p.dir, d.Path), c.Name
	}
	if most := s.limits.Limits.MaxSkillFileBytes; most != nil && c.Size > int64(*most) {
		v.diagnostics = append(v.diagnostics, c.diagnostic(skill.Error, "over-limit", "shorten the file, or raise the limit",
			"%s was left out: its %d bytes are over skills.limits.maxSkillFileBytes, %d", c.Name, c.Size, *most))
		return true
	}
	if p.depth > maxDepth {
		v.diagnostics = append(v.diagnostics, c.diagnostic(skill.Warning, "too-deep", "move it up, or add its parent to skills.load.extraDirs",
			"%s lies %d folders below %s, and skills load only to depth %d", p.dir, p.depth, s.root.Dir, maxDepth))
		return true
	}
	switch {
	case s.root.plugin && p.depth > openClawPluginDepth:
		c.note(skill.Warning, codeDeepInPlugin, `list the folder that holds it under "skills" in the plugin's manifest`,
			"OpenClaw takes a plugin's skills only from directly inside %s, and would not find this one", s.root.Dir)
	case s.root.Source == Extra && !p.inSkills && p.depth > openClawExtraDepth:
		c.note(skill.Warning, codeDeepInExtraDir, "add the folder that holds it to skills.load.extraDirs",
			"OpenClaw searches %s only %d folders deep, and would not find this skill", s.root.Dir, openClawExtraDepth)
	}
	if dir.hardLinked && !s.root.Source.Shipped() {
		c.note(skill.Warning, "hard-link", "replace the file with a copy of itself", "this file is a hard link, and OpenClaw would skip it")
	}
	v.found = c
	return true
}

// capCount applies skills.limits.maxSkillsLoadedPerSource.
func (s *walk) capCount(v *visit) {
	const setting = "skills.limits.maxSkillsLoadedPerSource"
	most := s.limits.Limits.MaxSkillsLoadedPerSource
	switch {
	case most == nil && len(s.found) > openClawPerRoot:
		v.report(skill.Warning, "over-openclaw-limit", s.root.Dir, "raise "+setting+" and skills.limits.maxCandidatesPerRoot",
			"this folder holds %d skills; knack loads all, but OpenClaw would load only %d", len(s.found), openClawPerRoot)
	case most != nil && len(s.found) > *most:
		for _, c := range s.found[max(*most, 0):] {
			v.diagnostics = append(v.diagnostics, c.diagnostic(skill.Warning, "over-limit", "raise or unset "+setting,
				"%s was left out: %s keeps the first %d skills of %s", c.Name, setting, *most, s.root.Dir))
		}
		s.found = s.found[:max(*most, 0)]
	}
}

// join is filepath.Join for a clean folder and a plain name, without the cleaning.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}
