package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/text"
)

func (a *app) skillsEnable() *cobra.Command {
	return a.switchCommand("enable", "Turn a skill on for all agents", true)
}

func (a *app) skillsDisable() *cobra.Command {
	return a.switchCommand("disable", "Turn a skill off for all agents, keeping its files", false)
}

func (a *app) switchCommand(verb, short string, enabled bool) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  knack skills " + verb + " weather",
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runSwitch(cmd.Context(), args[0], enabled) },
	}
}

// switchReport is the JSON document of enable and disable.
type switchReport struct {
	OK       bool          `json:"ok"`
	Name     string        `json:"name"`
	SkillKey string        `json:"skillKey"`
	Enabled  bool          `json:"enabled"`
	Changed  bool          `json:"changed"`
	State    catalog.State `json:"state"`
	Reason   string        `json:"reason,omitempty"`
}

func (a *app) runSwitch(ctx context.Context, name string, enabled bool) error {
	e, err := a.lookupAfresh(name)
	if err != nil {
		return err
	}
	change := config.Change{Path: config.Path("skills", "entries", e.ConfigKey, "enabled"), Value: enabled}
	result, err := config.Edit(ctx, a.configOptions(), change)
	if err != nil {
		return err
	}
	if e, err = a.lookupAfresh(e.Name); err != nil {
		return err
	}
	report := switchReport{
		OK: true, Name: e.Name, SkillKey: e.ConfigKey, Enabled: enabled,
		Changed: len(result.Files) > 0, State: e.State(), Reason: e.Reason(),
	}
	if a.json {
		return a.printJSON(report)
	}

	when, outcome := "now", "disabled"
	if !report.Changed {
		when = "already"
	}
	if enabled && e.Offered() {
		outcome = "enabled, and ready"
	} else if enabled {
		outcome = "enabled, but not offered: " + report.Reason
	}
	a.stdout.printf("%s is %s %s\n", text.Line(e.Name), when, text.Line(outcome))
	return nil
}

// lookupAfresh finds a skill under the config as it is on disk, not as a.config remembers it.
func (a *app) lookupAfresh(name string) (*catalog.Entry, error) {
	cfg, err := config.Load(a.configOptions())
	if err != nil {
		return nil, err
	}
	snap, err := catalog.Load(cfg, catalog.Options{Agent: a.agent})
	if err != nil {
		return nil, err
	}
	return snap.Lookup(name)
}
