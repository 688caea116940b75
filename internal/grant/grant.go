// Package grant keeps what each skill may touch when it runs confined.
//
// [Open] a Store and ask it [Store.For] a skill. The first grant is the public hosts that the
// audit showed and the variables that the skill declares. All else that the skill seems to need
// is an [Offer], until the user agrees and the caller passes it to [Store.Widen].
//
// The package decides and remembers. The sandbox and the proxy enforce.
package grant

import (
	"slices"

	"github.com/knack-skills/knack/internal/grant/host"
)

// A Grant is what a skill may touch, beyond what every confined command may.
type Grant struct {
	// Hosts holds patterns for [host.Parse].
	Hosts []string `json:"hosts"`
	// Env names the variables that the skill inherits.
	Env []string `json:"env"`
	// Read and Write hold absolute paths with no link in them. They need not exist.
	// Each covers what lies below it, and what may be written may be read.
	Read  []string `json:"read"`
	Write []string `json:"write"`
	// Unconfined runs the skill outside the sandbox.
	Unconfined bool `json:"unconfined"`
}

// An Offer is something that a skill seems to need, and gets only if the user agrees.
type Offer struct {
	Grant
	// Program is set if the offer is that program's profile.
	Program string `json:"program,omitempty"`
}

// AllowsHost reports whether the skill may connect to a host, however that is spelled.
func (g Grant) AllowsHost(name string, port int) bool {
	name, err := host.Canonical(name)
	return err == nil && g.coversHost(host.Pattern{Host: name, Port: port}.String())
}

func (g Grant) coversHost(pattern string) bool {
	wanted, err := host.Parse(pattern)
	return err == nil && slices.ContainsFunc(g.Hosts, func(granted string) bool {
		p, err := host.Parse(granted)
		return err == nil && p.Covers(wanted)
	})
}

// AllowsRead reports whether the grant covers reading an absolute path that has no link in it.
func (g Grant) AllowsRead(path string) bool { return within(path, g.Read...) || g.AllowsWrite(path) }

// AllowsWrite is like AllowsRead, for writing.
func (g Grant) AllowsWrite(path string) bool { return within(path, g.Write...) }

// Empty reports whether g grants nothing.
func (g Grant) Empty() bool {
	return len(g.Hosts)+len(g.Env)+len(g.Read)+len(g.Write) == 0 && !g.Unconfined
}

// With returns what either grant has. Its lists are sorted, and never nil.
func (g Grant) With(other Grant) Grant {
	union := func(a, b []string) []string {
		all := append(append([]string{}, a...), b...)
		slices.Sort(all)
		return slices.Compact(all)
	}
	return Grant{
		union(g.Hosts, other.Hosts), union(g.Env, other.Env), union(g.Read, other.Read), union(g.Write, other.Write),
		g.Unconfined || other.Unconfined,
	}
}

// Beyond returns the items of g that other does not cover.
func (g Grant) Beyond(other Grant) Grant {
	return Grant{
		drop(g.Hosts, other.coversHost), drop(g.Env, among(other.Env)), drop(g.Read, other.AllowsRead), drop(g.Write, other.AllowsWrite),
		g.Unconfined && !other.Unconfined,
	}
}

// without returns the items of g that other does not list.
func (g Grant) without(other Grant) Grant {
	return Grant{
		drop(g.Hosts, among(other.Hosts)), drop(g.Env, among(other.Env)), drop(g.Read, among(other.Read)), drop(g.Write, among(other.Write)),
		g.Unconfined && !other.Unconfined,
	}
}

// Common returns the items that both list.
func (g Grant) Common(other Grant) Grant { return g.without(g.without(other)) }

func drop(list []string, unwanted func(string) bool) []string {
	return slices.DeleteFunc(append([]string{}, list...), unwanted)
}

func among(list []string) func(string) bool {
	return func(item string) bool { return slices.Contains(list, item) }
}
