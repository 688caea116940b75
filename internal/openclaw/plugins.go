package openclaw

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// PluginInput says where plugins may lie and how they are configured. An empty path is not searched.
type PluginInput struct {
	Package   string // from FindPackage
	State     string // the state directory
	Workspace string // the agent's workspace

	// Lookup returns the value at a dotted path of openclaw.json, typed as encoding/json would.
	Lookup func(configPath string) (any, bool)
	// ExpandPath makes a path from the config absolute.
	ExpandPath func(string) string
}

// Problem is a fault in a plugin that costs it skills, here or in OpenClaw.
type Problem struct {
	Path, Message, Fix string
}

// PluginSkillDirs returns the skill folders that enabled plugins bring, lowest precedence first.
// Each is one skill or holds skills as its children; OpenClaw looks no deeper.
//
// OpenClaw records installs in its database, which is never opened. So a plugin in the state's
// extensions folder counts as copied there by hand, and yields to a bundled one of the same id.
func PluginSkillDirs(in PluginInput) (dirs []string, problems []Problem) {
	policy := readPolicy(in.Lookup)
	if !policy.enabled {
		return nil, nil
	}
	s := search{taken: map[string]bool{}}
	s.all(in, policy.loadPaths)

	slices.SortStableFunc(s.plugins, func(a, b *plugin) int { return cmp.Compare(a.origin, b.origin) })
	for _, p := range s.plugins {
		if len(p.skills) == 0 || !policy.activates(p) {
			continue
		}
		s.problems = append(s.problems, p.flaws()...)
		for _, listed := range p.skills {
			dir, err := p.resolve(listed)
			if err != nil {
				s.report(p.manifest, fmt.Sprintf("plugin %s lists the skill folder %q, which %v", p.id, listed, err),
					`list only folders inside the plugin, such as "./skills"`)
			} else if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Reverse(dirs)
	return dirs, s.problems
}

// join is filepath.Join, except that nothing lies under an empty base.
func join(base string, elem ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(base, filepath.Join(elem...))
}
