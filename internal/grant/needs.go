package grant

import (
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/internal/grant/host"
	"github.com/knack-skills/knack/skill"
)

// needs are what one version of a skill asks for.
type needs struct {
	given    Grant    // its first grant
	offered  Grant    // what takes the user's consent
	programs []string // those with a profile
}

// needsOf goes by a tool skill's manifest, and by any other skill's audit.
func (s *Store) needsOf(sk *skill.Skill, shown audit.Capabilities) needs {
	var n needs
	if m := sk.Manifest; m != nil {
		n.given = s.grantable(Grant{Hosts: m.Endpoints, Env: drop(m.Env, s.ownToken)})
		n.given.Hosts = drop(n.given.Hosts, anyHost)
		return n
	}
	for _, c := range shown.Hosts {
		if p, err := host.Parse(c.Name); err == nil && p.Local() {
			n.offered.Hosts = append(n.offered.Hosts, c.Name)
		} else if !anyHost(c.Name) {
			n.given.Hosts = append(n.given.Hosts, c.Name)
		}
	}
	for _, c := range shown.Env {
		if c.Declared && !s.ownToken(c.Name) {
			n.given.Env = append(n.given.Env, c.Name)
		}
	}
	n.offered.Write = homePaths(shown.Writes)
	n.offered.Read = drop(homePaths(shown.Reads), among(n.offered.Write))
	for _, c := range shown.Programs {
		if p, ok := profileOf(c.Name); ok && !slices.Contains(n.programs, p.name()) {
			n.programs = append(n.programs, p.name())
		}
	}
	n.given, n.offered = s.grantable(n.given), s.grantable(n.offered)
	return n
}

func anyHost(pattern string) bool {
	p, _ := host.Parse(pattern)
	return p.Host == host.Any
}

// homePaths picks the paths in the home. The audit writes * for an unknown part, so such a path gives its folder.
func homePaths(shown []audit.Capability) (paths []string) {
	for _, c := range shown {
		if known, _, unknown := strings.Cut(c.Name, "*"); strings.HasPrefix(known, "~/") {
			if unknown {
				known = path.Dir(known)
			}
			paths = append(paths, known)
		}
	}
	return paths
}

// declaredBy is what an audit would show of a skill's frontmatter alone.
func declaredBy(sk *skill.Skill) (c audit.Capabilities) {
	for _, name := range append([]string{sk.PrimaryEnv}, sk.Requires.Env...) {
		c.Env = append(c.Env, audit.Capability{Name: name, Declared: true})
	}
	for _, name := range slices.Concat(sk.Requires.Bins, sk.Requires.AnyBins) {
		c.Programs = append(c.Programs, audit.Capability{Name: name, Declared: true})
	}
	return c
}

// ownToken reports whether a variable unlocks knack, the gateway or the user's registry account.
func (s *Store) ownToken(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	if slices.Contains([]string{"KNACK", "OPENCLAW", "CLAWDBOT", "CLAWHUB", "CLAWDHUB"}, words[0]) &&
		slices.ContainsFunc(words, among([]string{"TOKEN", "PASSWORD", "SECRET", "KEY", "AUTH"})) {
		return true
	}
	// The config may take these from a variable of any name.
	value, _ := s.cfg.Getenv(name)
	for _, at := range []string{"gateway.auth.token", "gateway.auth.password", "gateway.remote.token", "gateway.remote.password", "hooks.token"} {
		secret, _ := s.cfg.Lookup(at)
		reference, _ := secret.(map[string]any)
		if value != "" && secret == value || secret == "${"+name+"}" || secret == "$"+name || reference["source"] == "env" && reference["id"] == name {
			return true
		}
	}
	return false
}
