package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

func (a *app) skillsWhy() *cobra.Command {
	return &cobra.Command{
		Use:   "why NAME",
		Short: "Explain, step by step, why the agent does or does not get a skill",
		Long: `Explain, step by step, why the agent does or does not get a skill.

For a name that did not load, it shows the cause, suggests near names, looks in
the places where skills are often put by mistake, and exits 1.`,
		Example:           "  knack skills why weather --agent writer",
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              func(_ *cobra.Command, args []string) error { return a.runWhy(args[0]) },
	}
}

func (a *app) runWhy(name string) error {
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	x := snap.Why(name)
	if e, err := snap.Lookup(name); err == nil && x.Found {
		for _, line := range confinementOfSkill(snap, e).lines() {
			x.Steps = append(x.Steps, catalog.Step{Stage: "run", Outcome: catalog.Noted, Detail: line})
		}
	}
	if a.json {
		err = a.printJSON(x)
	} else {
		printExplanation(a.stdout, x)
	}
	if err == nil && !x.Found {
		return exitStatus(1)
	}
	return err
}

func printExplanation(out *stream, x catalog.Explanation) {
	state := cell{"✗ not loaded", red}
	if x.Found {
		state = stateCell(x.State)
	}
	out.printf("%s %s (agent %s)\n\n", out.paint(bold, x.Name), out.paint(state.style, state.text), text.Line(x.Agent))
	for _, step := range x.Steps {
		out.printf("%s %-10s %s\n", mark(out, step.Outcome), step.Stage, step.Detail)
		if step.Fix != "" {
			out.printf("%13s%s %s\n", "", out.paint(cyan, "fix:"), step.Fix)
		}
	}
	if len(x.Diagnostics) > 0 {
		out.printf("\n")
		printDiagnostics(out, x.Diagnostics)
	}
	if len(x.Near) > 0 {
		out.printf("\nDid you mean %s?\n", text.Line(strings.Join(x.Near, " or ")))
	}
}

func mark(out *stream, outcome catalog.Outcome) string {
	switch outcome {
	case catalog.Passed:
		return out.paint(green, "✓")
	case catalog.Failed:
		return out.paint(red, "✗")
	}
	return out.paint(dim, "·")
}
