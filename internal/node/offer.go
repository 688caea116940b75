package node

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/skill"
)

// A report is what a node says that it has.
type report struct {
	OS       string            `json:"os"`
	Programs []string          `json:"programs"`
	Skills   map[string][]byte `json:"skills,omitempty"`   // each skill file, by the skill's name
	Confined []string          `json:"confined,omitempty"` // the skills that the node confines
}

// An offer is a checked report.
type offer struct {
	whole, withoutSkills *catalog.Remote
	programs             int
}

// offer refuses a report that is past a limit, and leaves out a skill that does not load under its name.
func (r *report) offer(node string) (*offer, error) {
	switch {
	case checkName(r.OS) != nil:
		return nil, errors.New("the name of its system is not a plain word")
	case len(r.Programs) > maxPrograms:
		return nil, fmt.Errorf("it lists over %d programs", maxPrograms)
	case max(len(r.Skills), len(r.Confined)) > maxSkills:
		return nil, fmt.Errorf("it lists over %d skills", maxSkills)
	}
	fold := func(name string) string { return name }
	if r.OS == "win32" {
		fold = strings.ToLower
	}
	programs := make(map[string]bool, len(r.Programs))
	for _, name := range r.Programs {
		programs[fold(name)] = true
	}
	host := catalog.Host{OS: r.OS, LookPath: func(name string) string {
		if programs[fold(name)] {
			return name
		}
		return ""
	}}
	whole, total := &catalog.Remote{Name: node, Host: host}, 0
	for _, name := range slices.Sorted(maps.Keys(r.Skills)) {
		file := r.Skills[name]
		if total += len(file); len(file) > maxSkillBytes || total > maxSkillTotal {
			return nil, errors.New("its skill files are too large")
		}
		if s, err := skill.Parse(file, name); err == nil && s.Name == name {
			// The node has checked these against its own settings, and has no claim on the gateway's.
			s.Key, s.PrimaryEnv, s.Requires.Env, s.Requires.Config = "", "", nil, nil
			s.Sandbox = s.Sandbox || slices.Contains(r.Confined, name)
			whole.Skills = append(whole.Skills, catalog.RemoteSkill{Skill: s, Text: file})
		}
	}
	return &offer{whole, &catalog.Remote{Name: node, Host: host}, len(programs)}, nil
}
