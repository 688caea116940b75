// Package sandboxcfg reads an agent's sandbox settings, for the run road and for the catalog's gates.
package sandboxcfg

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack-skills/knack/config"
)

// ModeOff is the mode that confines nothing.
const ModeOff = "off"

// Settings are agents.defaults.sandbox, under the agent's own.
type Settings struct {
	Mode, Backend, WorkspaceAccess string
	// Env includes Docker.Env.
	Env    map[string]config.Secret
	Docker struct {
		Image, Network, User                   string
		Env                                    map[string]config.Secret
		SetupCommand, Memory, MemorySwap, CPUs any
		PidsLimit                              int
	}

	// ModeFrom is the config path of Mode. Read sets it.
	ModeFrom string
}

// Read returns the settings of one agent.
func Read(cfg *config.Config, agent string) (s Settings, err error) {
	paths := []string{"agents.defaults.sandbox"}
	var agents struct {
		Entries map[string]struct{}
		List    []struct{ ID string }
	}
	_ = cfg.Decode("agents", &agents) // loading the config checked its shape
	for id := range agents.Entries {
		if strings.EqualFold(id, agent) {
			paths = append(paths, config.Path("agents", "entries", id, "sandbox"))
		}
	}
	for i, listed := range agents.List {
		if strings.EqualFold(listed.ID, agent) {
			paths = append(paths, fmt.Sprintf("agents.list[%d].sandbox", i))
		}
	}
	env, modeFrom := map[string]config.Secret{}, ""
	for _, path := range paths {
		if err := cfg.Decode(path, &s); err != nil {
			return Settings{}, err
		}
		if _, set := cfg.Lookup(path + ".mode"); set {
			modeFrom = path + ".mode"
		}
		maps.Copy(env, s.Env)
		maps.Copy(env, s.Docker.Env)
	}
	s.Env, s.ModeFrom, s.Mode = env, modeFrom, strings.ToLower(strings.TrimSpace(s.Mode))
	switch {
	case !slices.Contains([]string{"", ModeOff, "non-main", "all"}, s.Mode):
		return Settings{}, fmt.Errorf("%s must be off, non-main or all, not %q", s.ModeFrom, s.Mode)
	case !slices.Contains([]string{"", "none", "ro", "rw"}, s.WorkspaceAccess):
		return Settings{}, fmt.Errorf("the sandbox's workspaceAccess must be none, ro or rw, not %q", s.WorkspaceAccess)
	}
	return s, nil
}
