package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

func (a *app) skillsInfo() *cobra.Command {
	return &cobra.Command{
		Use:               "info NAME",
		Short:             "Show one skill's source, requirements and state",
		Example:           "  knack skills info weather",
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              func(_ *cobra.Command, args []string) error { return a.runInfo(args[0]) },
	}
}

func (a *app) runInfo(name string) error {
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	e, err := snap.Lookup(name)
	if err != nil {
		return err
	}
	info, confinement := snap.Info(e), confinementOfSkill(snap, e)
	if a.json {
		return a.printJSON(struct {
			catalog.Info
			Confinement skillConfinement `json:"confinement"`
		}{info, confinement})
	}

	out, state := a.stdout, stateCell(e.State())
	out.printf("%s %s\n\n%s\n\nDetails:\n", out.paint(bold, text.Line(e.Emoji+" "+e.Name)), out.paint(state.style, state.text), text.Line(e.Description))
	detail := func(label, value string) {
		if value != "" {
			out.printf("  %s: %s\n", label, text.Line(value))
		}
	}
	detail("Source", string(e.Source))
	detail("Path", e.Path())
	detail("Version", e.Version)
	detail("Homepage", e.Homepage)
	detail("Primary env", e.PrimaryEnv)
	detail("Tools", strings.Join(info.Tools, ", "))
	detail("Not offered", e.Reason())
	detail("Visible to model", yesNo(e.ModelVisible, fmt.Sprintf("%s, about %d tokens", e.Fit, snap.Cost(e).Tokens)))
	detail("Available as command", yesNo(e.CommandVisible, "/"+e.Command))
	out.printf("  Runs: %s\n", strings.Join(confinement.lines(), "\n    "))

	if len(e.Gates) > 0 {
		out.printf("\nRequirements:\n")
	}
	for _, g := range e.Gates {
		outcome := catalog.Noted
		if g.Met {
			outcome = catalog.Passed
		} else if g.Blocks() {
			outcome = catalog.Failed
		}
		out.printf("  %s %s\n", mark(out, outcome), text.Line(g.String()+": "+g.Seen))
	}
	if len(info.Install) > 0 && !e.Eligible {
		out.printf("\nInstall options:\n")
		for _, installer := range info.Install {
			out.printf("  → %s\n", text.Line(installer.Label))
		}
	}
	if len(info.Diagnostics) > 0 {
		out.printf("\n")
		printDiagnostics(out, info.Diagnostics)
	}
	return nil
}

func yesNo(yes bool, detail string) string {
	if yes {
		return "yes (" + detail + ")"
	}
	return "no"
}
