package publish

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// ParseVersion returns the registry's spelling of a version that a user typed.
func ParseVersion(s string) (string, error) {
	v, err := semver.StrictNewVersion(strings.TrimPrefix(strings.TrimSpace(s), "v"))
	if err != nil {
		return "", fmt.Errorf("%q is not a version such as 1.2.3", s)
	}
	return v.String(), nil
}

// nextVersion picks a version that is not taken: the one that the skill
// declares if that is higher than the last release, else the next patch.
// Pre-releases count as the last release only while there is no other.
func nextVersion(declared string, taken []string) string {
	var all []*semver.Version
	for _, s := range taken {
		if v, err := semver.NewVersion(s); err == nil {
			all = append(all, v)
		}
	}
	line := slices.DeleteFunc(slices.Clone(all), func(v *semver.Version) bool { return v.Prerelease() != "" })
	if len(line) == 0 {
		line = all
	}
	wanted, err := semver.NewVersion(strings.TrimSpace(declared))
	free := err == nil && !slices.ContainsFunc(all, wanted.Equal)
	if len(line) == 0 {
		if free {
			return wanted.String()
		}
		return "1.0.0"
	}
	last := slices.MaxFunc(line, (*semver.Version).Compare)
	if free && wanted.GreaterThan(last) {
		return wanted.String()
	}
	return last.IncPatch().String()
}

// leads reports whether installing by name alone is sure to give the plan's release.
func (p *plan) leads() bool {
	if p.latest == "" || p.latest == p.version {
		return true
	}
	latest, err1 := semver.NewVersion(p.latest)
	version, err2 := semver.NewVersion(p.version)
	tagged := slices.Contains(p.opts.Tags, "latest") || len(p.opts.Tags) == 0 && !p.unchanged
	return tagged && err1 == nil && err2 == nil && version.Prerelease() == "" && version.GreaterThan(latest)
}
