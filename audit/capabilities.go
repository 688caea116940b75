package audit

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit/internal/flow"
	"github.com/knack-skills/knack/skill"
)

// declarations are the needs that a skill states in its frontmatter and manifest.
type declarations struct {
	hosts, endpoints, env, programs []string
	description                     string
	toolSkill                       bool
}

func declarationsOf(s *skill.Skill) declarations {
	d := declarations{
		env:         slices.Clone(s.Requires.Env),
		programs:    slices.Concat(s.Requires.Bins, s.Requires.AnyBins),
		description: s.Description,
	}
	if s.PrimaryEnv != "" {
		d.env = append(d.env, s.PrimaryEnv)
	}
	for _, installer := range s.Install {
		d.programs = append(d.programs, installer.Bins...)
	}
	if s.Manifest != nil {
		d.toolSkill, d.endpoints = true, s.Manifest.Endpoints
	}
	d.hosts = slices.Clone(d.endpoints)
	if s.Homepage != "" {
		d.hosts = append(d.hosts, s.Homepage)
	}
	return d
}

func (d declarations) capabilities(result flow.Result) Capabilities {
	among := func(names []string) func(string) bool {
		return func(name string) bool { return slices.Contains(names, name) }
	}
	return Capabilities{
		Hosts:    capabilityList(result.Hosts, nil, d.host),
		Env:      capabilityList(result.Env, d.env, among(d.env)),
		Programs: capabilityList(result.Programs, d.programs, among(d.programs)),
		Reads:    capabilityList(result.Reads, nil, d.described),
		Writes:   capabilityList(result.Writes, nil, d.described),
	}
}

// capabilityList adds what is stated to what was seen: a program may use a key that no script names.
func capabilityList(uses []flow.Use, stated []string, declared func(string) bool) []Capability {
	list := make([]Capability, 0, len(uses)+len(stated))
	for _, use := range uses {
		list = append(list, Capability{display(use.Name), declared(use.Name)})
	}
	for _, name := range stated {
		list = append(list, Capability{display(name), true})
	}
	slices.SortStableFunc(list, func(a, b Capability) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(list, func(a, b Capability) bool { return a.Name == b.Name })
}

// host holds a tool skill to its endpoints. Other skills have no such list, so their home page's
// site and their description stand in.
func (d declarations) host(address string) bool {
	name := (&url.URL{Host: address}).Hostname()
	if d.toolSkill {
		return slices.ContainsFunc(d.endpoints, func(endpoint string) bool {
			endpoint = strings.ToLower(endpoint)
			suffix, wild := strings.CutPrefix(endpoint, "*.")
			return endpoint == address || endpoint == name ||
				wild && (strings.HasSuffix(name, "."+suffix) || strings.HasSuffix(address, "."+suffix))
		})
	}
	return d.described(name) || slices.ContainsFunc(d.hosts, func(homepage string) bool {
		u, err := url.Parse(strings.ToLower(homepage))
		if err != nil {
			return false
		}
		site := strings.TrimPrefix(strings.TrimPrefix(u.Hostname(), "www."), "docs.")
		return name == site || strings.HasSuffix(name, "."+site)
	})
}

func (d declarations) described(name string) bool {
	return slices.ContainsFunc(strings.Fields(d.description), func(word string) bool {
		return strings.EqualFold(strings.TrimRight(strings.Trim(word, "`'\"(),;:"), "./"), name)
	})
}

// riskOf weighs power alone. Accepting a finding does not lower it.
func riskOf(r *Report) Risk {
	c := r.Capabilities
	switch {
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity >= High && f.Rule != RuleIncomplete }),
		slices.ContainsFunc(c.Programs, controlsMachines),
		slices.ContainsFunc(c.Env, unlocksMoneyOrCloud),
		slices.ContainsFunc(c.Reads, holdsCredentials),
		slices.ContainsFunc(c.Writes, holdsCredentials),
		slices.ContainsFunc(c.Writes, belongsToSystem):
		return HighRisk
	case !c.Empty(), slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Medium }):
		return MediumRisk
	}
	return LowRisk
}

func controlsMachines(program Capability) bool {
	switch path.Base(program.Name) {
	case "sudo", "doas", "su", "ssh", "crontab", "launchctl", "systemctl", "schtasks", "osascript",
		"docker", "kubectl", "terraform", "aws", "gcloud", "az", "security", "op", "bw", "pass":
		return true
	}
	return false
}

func unlocksMoneyOrCloud(variable Capability) bool {
	return flow.ContainsAny(variable.Name, "PRIVATE_KEY", "MNEMONIC", "SEED_PHRASE", "WALLET_KEY", "AWS_SECRET", "STRIPE_SECRET")
}

func holdsCredentials(file Capability) bool {
	return flow.ContainsAny(file.Name, "/.ssh", "/.aws", "/.gnupg", "/.kube", "/.netrc", "/Keychains", "/Cookies", "/Login Data", "wallet")
}

func belongsToSystem(file Capability) bool {
	return flow.ContainsAny(file.Name, "/etc/", "/usr/", "/LaunchAgents", "/LaunchDaemons", "/systemd/", "/.bashrc", "/.zshrc", "/.profile")
}
