package cli

import (
	"strings"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/text"
)

// agentConfinement is what `skills check` says of the run road. It reads no skill's record.
type agentConfinement struct {
	run.Tier
	// Refused holds the refused variables, by skill.
	Refused map[string][]string `json:"refusedEnv,omitempty"`
}

func confinementOfAgent(snap *catalog.Snapshot) agentConfinement {
	c := agentConfinement{run.TierOf(snap.Config, snap.Agent.ID), map[string][]string{}}
	for _, e := range snap.Skills {
		if names := run.RefusedNames(snap.Config, e); len(names) > 0 {
			c.Refused[e.Name] = names
		}
	}
	return c
}

func (c agentConfinement) print(out *stream) {
	switch {
	case c.Problem != "":
		out.printf("%s Sandbox: none, so confined skills cannot run: %s\n", out.paint(red, "✗"), text.Line(c.Problem))
	case c.Mode == run.ModeOff:
		out.printf("%s Sandbox: off (%s is \"off\"), so no skill is confined\n", out.paint(yellow, "✗"), text.Line(c.ModeFrom))
	case c.Mode != "":
		out.printf("Sandbox: %s, for every skill\n", c.Name)
	default:
		out.printf("Sandbox: %s, for installed and Workshop skills and those that ask\n", c.Name)
	}
	for _, gap := range c.Gaps {
		out.printf("  limit: %s\n", gap)
	}
}

// skillConfinement is what `skills info` and `skills why` say of the run road.
type skillConfinement struct {
	run.Status
	run.Tier
}

func confinementOfSkill(snap *catalog.Snapshot, e *catalog.Entry) (c skillConfinement) {
	if c.Status = run.New(snap).Status(e); c.Confined {
		c.Tier = run.TierOf(snap.Config, snap.Agent.ID)
	}
	return c
}

// lines says it in words, the summary first.
func (c skillConfinement) lines() []string {
	lines := []string{"not confined: " + c.Reason}
	switch {
	case c.Problem != "":
		lines = []string{"confined: " + c.Reason, "cannot run: " + c.Problem}
	case c.Confined:
		lines = []string{"confined (" + c.Name + "): " + c.Reason}
	}
	for _, gap := range c.Gaps {
		lines = append(lines, "limit: "+gap)
	}
	if len(c.Refused) > 0 {
		lines = append(lines, "refused variables: "+strings.Join(c.Refused, ", "))
	}
	lines = append(lines, c.Unreadable...)
	for i, line := range lines {
		lines[i] = text.Line(line)
	}
	return lines
}
