package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// Options chooses whose skills to load. The zero value is the default agent on this machine.
type Options struct {
	// Agent is the agent's id. Empty chooses by working folder, else the default agent.
	Agent string
	// Host replaces this machine when gates are checked.
	Host *Host
}

type loader struct {
	cfg      *config.Config
	agent    config.Agent
	host     Host
	allowed  map[string]bool   // the agent's allowlist
	programs map[string]string // where each program that was asked for is
	snap     *Snapshot
}

// Load takes a Snapshot. It fails only when the agent cannot be chosen: a
// broken skill is a diagnostic.
func Load(cfg *config.Config, opts Options) (*Snapshot, error) {
	if cfg == nil {
		return nil, errors.New("catalog: no config; get one from config.Load")
	}
	agent, err := cfg.Agent(opts.Agent)
	if err != nil {
		return nil, err
	}
	snap := &Snapshot{Config: cfg, Agent: agent, Diagnostics: []skill.Diagnostic{}, byName: map[string]*Entry{}}
	snap.bySlug = sync.OnceValue(snap.indexSlugs)
	l := &loader{cfg: cfg, agent: agent, snap: snap, allowed: map[string]bool{}, programs: map[string]string{}}
	if l.host = LocalHost(cfg); opts.Host != nil {
		l.host = *opts.Host
	}
	for _, name := range agent.Skills {
		l.allowed[name] = true
	}
	for _, w := range cfg.Warnings {
		l.report(skill.Diagnostic{Severity: skill.Warning, Code: w.Code, Path: w.Path, Line: w.Line, Message: w.Message, Fix: w.Fix})
	}

	snap.Roots = l.roots()
	for _, root := range snap.Roots {
		copies, diagnostics := discover(root, cfg.Skills)
		l.report(diagnostics...)
		for _, c := range slices.Backward(copies) { // in one root the last path wins
			l.add(c)
		}
	}
	text.Sort(snap.Skills, func(e *Entry) string { return e.Name })
	for _, e := range snap.Skills {
		l.gate(e)
	}
	snap.commands = assignCommands(snap.Skills)
	l.planPrompt()
	l.checkSettings()
	for _, e := range snap.Skills {
		l.report(e.Diagnostics...)
	}
	return snap, nil
}

func (l *loader) report(diagnostics ...skill.Diagnostic) {
	l.snap.Diagnostics = append(l.snap.Diagnostics, diagnostics...)
}

// add takes copies from highest to lowest; the first of each name wins.
func (l *loader) add(c *Copy) {
	winner := l.snap.byName[c.Name]
	if winner == nil {
		e := &Entry{Copy: c, ConfigKey: cmp.Or(c.Key, c.originSlug, c.Name)}
		l.snap.byName[c.Name] = e
		l.snap.Skills = append(l.snap.Skills, e)
		return
	}
	if c.real == winner.real {
		// One folder, reached from two roots. It is too deep for OpenClaw only if it is so in both.
		if !slices.ContainsFunc(c.Diagnostics, isTooDeepForOpenClaw) {
			winner.Diagnostics = slices.DeleteFunc(winner.Diagnostics, isTooDeepForOpenClaw)
		}
		return
	}
	winner.Shadowed = append(winner.Shadowed, c)
	severity, differs := skill.Warning, "a different"
	if c.Sum == winner.Sum {
		severity, differs = skill.Info, "an identical"
	} else if c.Source.Shipped() { // overriding these is what the tiers are for
		severity = skill.Info
	}
	l.report(c.diagnostic(severity, "shadowed", "rename or remove one of the two",
		"this copy is not used: %s skill of the same name wins, %s", differs, winner.Path()))
}

func isTooDeepForOpenClaw(d skill.Diagnostic) bool {
	return d.Code == codeDeepInPlugin || d.Code == codeDeepInExtraDir
}

// checkSettings points out settings that do not do what they seem to.
func (l *loader) checkSettings() {
	note := func(severity skill.Severity, code, name, fix, format string, args ...any) {
		l.report(skill.Diagnostic{
			Severity: severity, Code: code, Path: l.cfg.Paths.File, Skill: name, Fix: fix, Message: fmt.Sprintf(format, args...),
		})
	}
	if allowed := l.cfg.Skills.AllowBundled; allowed != nil && len(allowed) == 0 {
		note(skill.Warning, "allow-bundled-empty", "", `to allow none, list a name that no skill has, such as "none"`,
			"skills.allowBundled is empty, which allows every bundled skill")
	}
	byKey := map[string]*Entry{}
	if len(l.agent.Skills)+len(l.cfg.Skills.Entries) > 0 {
		for _, e := range l.snap.Skills {
			byKey[e.ConfigKey] = e
		}
	}
	for _, name := range l.agent.Skills {
		if l.snap.byName[name] != nil {
			continue
		}
		fix := "install the skill, or remove the name"
		if e := byKey[name]; e != nil {
			fix = fmt.Sprintf("write the skill's name, %s, not its key", e.Name)
		}
		note(skill.Warning, "allowlist-unknown", name, fix, "%s lists %s, but no skill has that name", l.agent.SkillsFrom, name)
	}
	var unused []string
	for _, key := range slices.Sorted(maps.Keys(l.cfg.Skills.Entries)) {
		if byKey[key] != nil {
			continue
		}
		if e := l.snap.byName[key]; e != nil {
			e.note(skill.Warning, "entry-under-name", fmt.Sprintf("rename the entry to %s", e.ConfigKey),
				"skills.entries.%s has no effect: this skill's key is %s", key, e.ConfigKey)
		} else {
			unused = append(unused, key)
		}
	}
	if len(unused) > 0 {
		note(skill.Info, "entry-unknown", "", "", "skills.entries names skills that this agent does not have: %s", text.Some(unused, 10))
	}
}
