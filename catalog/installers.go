package catalog

import (
	"slices"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/skill"
)

// installers picks what to offer on this machine: the one best installer, or
// every download when there is nothing else.
func (l *build) installers(specs []skill.InstallSpec) []skill.InstallSpec {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec skill.InstallSpec) bool {
		return len(spec.OS) > 0 && !slices.Contains(spec.OS, l.host.OS)
	})
	if !slices.ContainsFunc(specs, func(spec skill.InstallSpec) bool { return spec.Kind != "download" }) {
		return specs
	}
	compare := InstallerOrder(l.cfg, l.lookPath("brew") != "")
	return []skill.InstallSpec{slices.MinFunc(specs, compare)}
}

// InstallerOrder returns a comparison that puts the preferred kind of installer first.
func InstallerOrder(cfg *config.Config, hasBrew bool) func(a, b skill.InstallSpec) int {
	order := []string{"uv", "node", "go", "download", "brew"}
	if hasBrew && cfg.Skills.Install.PreferBrew {
		order = []string{"brew", "uv", "node", "go", "download"}
	} else if hasBrew {
		order = []string{"uv", "node", "brew", "go", "download"}
	}
	return func(a, b skill.InstallSpec) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) }
}
