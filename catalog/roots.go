package catalog

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/bundled"
	"github.com/knack-skills/knack/internal/openclaw"
	"github.com/knack-skills/knack/skill"
)

// Source names the tier that a skill comes from, in OpenClaw's words.
type Source string

// The tiers, highest first.
const (
	Workspace Source = "openclaw-workspace"
	Project   Source = "agents-skills-project"
	Personal  Source = "agents-skills-personal"
	Managed   Source = "openclaw-managed"
	Workshop  Source = "openclaw-workshop"
	Custodian Source = "openclaw-custodian"
	Bundled   Source = "openclaw-bundled"
	Extra     Source = "openclaw-extra"
	Node      Source = "openclaw-node"
)

// rank is 0 for the highest tier.
func (s Source) rank() int {
	return slices.Index([]Source{Workspace, Project, Personal, Managed, Workshop, Custodian, Bundled, Extra, Node}, s)
}

// Shipped reports whether skills of this tier come with the program, and so
// fall under skills.allowBundled.
func (s Source) Shipped() bool { return s == Bundled || s == Custodian }

// A Root is a folder that is searched for skills. It need not exist.
type Root struct {
	Dir    string `json:"dir"`
	Source Source `json:"source"`

	named  bool // listed in the config, so its absence is worth a word
	plugin bool // listed in a plugin's manifest
}

// roots lists the folders to search, highest first.
func (l *build) roots() []Root {
	cfg, agent := l.cfg, l.agent
	roots := []Root{
		{Dir: filepath.Join(agent.Workspace, "skills"), Source: Workspace},
		{Dir: filepath.Join(agent.Workspace, ".agents", "skills"), Source: Project},
		{Dir: cfg.Paths.Personal, Source: Personal},
		{Dir: cfg.Paths.Managed, Source: Managed},
		{Dir: filepath.Join(agent.Dir, "workshop-skills"), Source: Workshop},
	}

	installed := openclaw.FindPackage(func(name string) string { return getenv(cfg, name) }, cfg.Paths.OSHome)
	shipped, ours := l.bundledDir(installed)
	if agent.System && !ours {
		roots = append(roots, Root{Dir: filepath.Join(filepath.Dir(shipped), "custodian-skills"), Source: Custodian})
	}
	roots = append(roots, Root{Dir: shipped, Source: Bundled})

	plugins, problems := openclaw.PluginSkillDirs(openclaw.PluginInput{
		Package: installed, State: cfg.Paths.State, Workspace: agent.Workspace,
		Lookup: cfg.Lookup, ExpandPath: cfg.ExpandPath,
	})
	for _, p := range problems {
		l.report(skill.Diagnostic{Severity: skill.Warning, Code: "plugin-unreadable", Path: p.Path, Message: p.Message, Fix: p.Fix})
	}
	for _, dir := range slices.Backward(plugins) {
		roots = append(roots, Root{Dir: dir, Source: Extra, plugin: true})
	}
	for _, dir := range slices.Backward(cfg.Skills.Load.ExtraDirs) {
		roots = append(roots, Root{Dir: dir, Source: Extra, named: true})
	}
	return slices.DeleteFunc(roots, func(r Root) bool { return r.Dir == "" })
}

// stampPlugins notes the folders that plugins are installed into.
func (l *build) stampPlugins() {
	for _, dir := range []string{"extensions", "git", "npm/projects"} {
		l.stamps.Add(filepath.Join(l.cfg.Paths.State, dir))
	}
	l.stamps.Add(filepath.Join(l.agent.Workspace, ".openclaw", "extensions"))
}

// bundledDir picks the bundled root: the one named in the environment, an
// installed OpenClaw's, or else our own.
func (l *build) bundledDir(openClawPackage string) (dir string, ours bool) {
	if dir := getenv(l.cfg, "OPENCLAW_BUNDLED_SKILLS_DIR"); dir != "" {
		return l.cfg.ExpandPath(dir), false
	}
	if openClawPackage != "" {
		return filepath.Join(openClawPackage, "skills"), false
	}
	cache := filepath.Join(l.cfg.Paths.Data, "cache")
	dir, err := bundled.Dir(cache)
	if err != nil {
		if dir, tempErr := bundled.TempDir(); tempErr == nil {
			return dir, true
		}
		l.report(skill.Diagnostic{
			Severity: skill.Warning, Code: "bundled-unavailable", Path: cache,
			Message: fmt.Sprintf("the built-in skills could not be unpacked: %v", err),
			Fix:     "make this folder writable, or set OPENCLAW_BUNDLED_SKILLS_DIR",
		})
		return "", true
	}
	return dir, true
}

func getenv(cfg *config.Config, name string) string {
	value, _ := cfg.Getenv(name)
	return value
}
