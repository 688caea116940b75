package approval

import (
	"fmt"
	"strings"

	"github.com/knack-skills/knack/config"
)

// A Mode says which commands run, and when a person is asked.
type Mode string

// The modes, strictest first.
const (
	ModeDeny      Mode = "deny"      // nothing runs
	ModeAlways    Mode = "always"    // a person is asked every time
	ModeAllowlist Mode = "allowlist" // what a saved rule covers runs
	ModeAsk       Mode = "ask"       // and a person is asked about the rest
	ModeFull      Mode = "full"      // everything runs
)

// A Policy is what the config says for one agent.
type Policy struct {
	Mode Mode   `json:"mode"`
	From string `json:"from,omitempty"` // the setting that decided; "" if none did
}

type execSettings struct{ Mode, Security, Ask string }

type agentTools struct {
	ID    string
	Tools struct{ Exec execSettings }
}

// PolicyFor reads tools.exec, and then the agent's own, whose settings win.
func PolicyFor(cfg *config.Config, agent string) (Policy, error) {
	var (
		shared execSettings
		agents struct {
			Entries map[string]agentTools
			List    []agentTools
		}
		pair securityAndAsk
	)
	if err := cfg.Decode("tools.exec", &shared); err != nil {
		return Policy{}, err
	}
	if err := cfg.Decode("agents", &agents); err != nil {
		return Policy{}, err
	}
	if err := pair.apply(shared, "tools.exec"); err != nil {
		return Policy{}, err
	}

	// The file may spell an id in another way than the config reports it.
	isAgent := func(id string) bool { a, err := cfg.Agent(id); return err == nil && a.ID == agent }
	var own execSettings
	var path string
	for id, entry := range agents.Entries {
		if isAgent(id) {
			own, path = entry.Tools.Exec, config.Path("agents", "entries", id, "tools", "exec")
		}
	}
	for i, entry := range agents.List {
		if len(agents.Entries) == 0 && isAgent(entry.ID) {
			own, path = entry.Tools.Exec, fmt.Sprintf("agents.list[%d].tools.exec", i)
		}
	}
	if err := pair.apply(own, path); err != nil {
		return Policy{}, err
	}
	return Policy{pair.mode(), pair.from}, nil
}

// securityAndAsk is the older way to write a mode, and the finer one.
type securityAndAsk struct{ security, ask, from string }

func (p *securityAndAsk) apply(s execSettings, path string) error {
	word := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	mode, security, ask := word(s.Mode), word(s.Security), word(s.Ask)
	if mode != "" && security+ask != "" {
		return fmt.Errorf("%s has both mode and the older security or ask: keep one form", path)
	}
	switch mode {
	case "":
	case "deny", "allowlist", "full":
		*p = securityAndAsk{mode, "off", path + ".mode"}
	case "ask", "auto": // auto leaves misses to a model; here they go to a person
		*p = securityAndAsk{"allowlist", "on-miss", path + ".mode"}
	default:
		return fmt.Errorf("%s.mode is %q: use deny, allowlist, ask or full", path, s.Mode)
	}
	switch security {
	case "":
	case "deny", "allowlist", "full":
		p.security, p.from = security, path+".security"
	default:
		return fmt.Errorf("%s.security is %q: use deny, allowlist or full", path, s.Security)
	}
	switch ask {
	case "":
	case "off", "on-miss", "always":
		p.ask = ask
		if p.security != "deny" {
			p.from = path + ".ask"
		}
	default:
		return fmt.Errorf("%s.ask is %q: use off, on-miss or always", path, s.Ask)
	}
	return nil
}

func (p *securityAndAsk) mode() Mode {
	switch {
	case p.security == "deny":
		return ModeDeny
	case p.ask == "always":
		return ModeAlways
	case p.ask == "on-miss", p.from == "":
		return ModeAsk
	case p.security == "full":
		return ModeFull
	}
	return ModeAllowlist
}
