package catalog

import (
	"slices"

	"github.com/knack-skills/knack/skill"
)

// installers picks what to offer on this machine: the one best installer, or
// every download when there is nothing else.
func (l *loader) installers(specs []skill.InstallSpec) []skill.InstallSpec {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec skill.InstallSpec) bool {
		return len(spec.OS) > 0 && !slices.Contains(spec.OS, l.host.OS)
	})
	if !slices.ContainsFunc(specs, func(spec skill.InstallSpec) bool { return spec.Kind != "download" }) {
		return specs
	}
	order := []string{"uv", "node", "go", "download", "brew"}
	if l.lookPath("brew") != "" {
		order = []string{"uv", "node", "brew", "go", "download"}
		if l.cfg.Skills.Install.PreferBrew {
			order = []string{"brew", "uv", "node", "go", "download"}
		}
	}
	return []skill.InstallSpec{slices.MinFunc(specs, func(a, b skill.InstallSpec) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})}
}
