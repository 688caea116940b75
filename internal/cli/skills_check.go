package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

// rowsPerSection keeps a check of thousands of skills readable.
const rowsPerSection = 50

func (a *app) skillsCheck() *cobra.Command {
	var verbose bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Show which skills the agent gets, why not the others, and what they cost",
		Example: `  knack skills check
  knack skills check --agent writer --verbose`,
		Args: wantArgs(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.runCheck(verbose) },
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "name every skill and print every diagnostic")
	return cmd
}

func (a *app) runCheck(verbose bool) error {
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	check, confinement := snap.Check(), confinementOfAgent(snap)
	if a.json {
		return a.printJSON(struct {
			catalog.Check
			Confinement agentConfinement `json:"confinement"`
		}{check, confinement})
	}

	out, sum := a.stdout, check.Summary
	out.printf("Agent: %s\nTotal: %d\n", text.Line(check.AgentID), sum.Total)
	yes := out.paint(green, "✓")
	out.printf("%s Eligible: %d\n%s Visible to model: %d\n%s Available as command: %d\n", yes, sum.Eligible, yes, sum.ModelVisible, yes, sum.CommandVisible)
	out.printf("Disabled: %d\nBlocked by allowlist: %d\nExcluded by agent allowlist: %d\n", sum.Disabled, sum.Blocked, sum.AgentFiltered)
	out.printf("%s Missing requirements: %d\n", out.paint(yellow, "✗"), sum.MissingRequirements)
	out.printf("Prompt: about %d tokens (%d of %d characters)\n", check.Prompt.Tokens, check.Prompt.Chars, check.Prompt.Budget)
	confinement.print(out)

	section := func(title string, keep func(*catalog.Entry) bool, detail func(*catalog.Entry) string) {
		rows, n := newTable(), 0
		for _, e := range snap.Skills {
			if keep(e) {
				if n++; verbose || n <= rowsPerSection {
					rows.add(cell{e.Name, plain}, cell{detail(e), dim})
				}
			}
		}
		if n > 0 {
			out.printf("\n%s\n", out.paint(bold, title+":"))
			rows.print(out, "  ")
		}
		if n > len(rows.rows) {
			out.printf("  and %d more; --verbose names all\n", n-len(rows.rows))
		}
	}
	fits := func(fit catalog.Fit) func(*catalog.Entry) bool {
		return func(e *catalog.Entry) bool { return e.Fit == fit }
	}
	cost := func(e *catalog.Entry) string { return fmt.Sprintf("%s tokens", tokens(snap, e)) }
	section("In the prompt", fits(catalog.FitWhole), cost)
	section("In the prompt, description shortened", fits(catalog.FitShortened), cost)
	section("In the prompt, description omitted", fits(catalog.FitNameOnly), cost)
	section("Cut from the prompt (`knack skills find` reaches them)", fits(catalog.FitCut), func(e *catalog.Entry) string { return string(e.Source) })
	section("Ready, but hidden from the model", func(e *catalog.Entry) bool { return e.Offered() && !e.ModelVisible },
		func(*catalog.Entry) string { return "disable-model-invocation" })
	section("Missing requirements", func(e *catalog.Entry) bool { return e.State() == catalog.StateNeedsSetup }, (*catalog.Entry).Needs)
	section("Switched off", func(e *catalog.Entry) bool { return e.Disabled || e.Blocked || e.Excluded }, (*catalog.Entry).Reason)
	section("Refused variables", func(e *catalog.Entry) bool { return confinement.Refused[e.Name] != nil },
		func(e *catalog.Entry) string { return strings.Join(confinement.Refused[e.Name], ", ") })

	if verbose && len(snap.Diagnostics) > 0 {
		out.printf("\n%s\n", out.paint(bold, "Diagnostics:"))
		printDiagnostics(out, snap.Diagnostics)
	} else if counts := countDiagnostics(snap.Diagnostics); counts != "" {
		out.printf("\n%s\n", out.paint(bold, "Diagnostics ("+counts+"):"))
		summariseDiagnostics(out, snap.Diagnostics)
	}
	if sum.ModelVisible < sum.Total {
		out.printf("\n`knack skills why NAME` explains one skill, with the fix.\n")
	}
	return nil
}
