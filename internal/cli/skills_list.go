package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/internal/text"
)

type listOptions struct {
	eligible bool
	verbose  bool
	mine     bool
	registry string
}

func (a *app) skillsList() *cobra.Command {
	var opts listOptions
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List every skill with its state",
		Example: `  knack skills list
  knack skills list --eligible --json
  knack skills list --mine`,
		Args: wantArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case opts.mine && opts.eligible:
				return usageError{errors.New("--mine lists releases, and does not go with --eligible")}
			case opts.mine:
				return a.runListMine(cmd.Context(), opts.registry)
			case opts.registry != "":
				return usageError{errors.New("--registry goes only with --mine")}
			}
			return a.runList(opts)
		},
	}
	cmd.Flags().BoolVar(&opts.eligible, "eligible", false, "list only the skills that the agent can use")
	cmd.Flags().BoolVarP(&opts.verbose, "verbose", "v", false, "show what each skill is missing, and every diagnostic")
	cmd.Flags().BoolVar(&opts.mine, "mine", false, "list your releases in a registry, with the state of each one's scan")
	registryFlag(cmd, &opts.registry)
	return cmd
}

func (a *app) runList(opts listOptions) error {
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	if a.json {
		listing := snap.List(opts.eligible)
		return printLongJSON(a.stdout, &listing, "skills", &listing.Skills)
	}

	headings := []string{"STATUS", "SKILL", "SOURCE", "TOKENS", "DESCRIPTION"}
	if opts.verbose {
		headings = []string{"STATUS", "SKILL", "SOURCE", "TOKENS", "MISSING", "DESCRIPTION"}
	}
	rows, ready := newTable(headings...), 0
	for _, e := range snap.Skills {
		if e.Offered() {
			ready++
		} else if opts.eligible {
			continue
		}
		row := []cell{stateCell(e.State()), {e.Name, bold}, {string(e.Source), dim}, {tokens(snap, e), plain}}
		if opts.verbose {
			row = append(row, cell{e.Needs(), yellow})
		}
		rows.add(append(row, cell{e.Description, plain})...)
	}
	a.stdout.printf("%s (%d/%d ready)\n", a.stdout.paint(bold, "Skills"), ready, len(snap.Skills))
	if len(rows.rows) > 1 {
		rows.print(a.stdout, "")
	} else if len(snap.Skills) == 0 {
		a.stdout.printf("None found in %s. Start one with `knack skills new NAME`.\n", text.Line(snap.Roots[0].Dir))
	}
	if err := a.stdout.Flush(); err != nil {
		return err
	}
	if opts.verbose {
		printDiagnostics(a.stderr, snap.Diagnostics)
	} else if counts := countDiagnostics(snap.Diagnostics); counts != "" {
		a.stderr.printf("%s; see `knack skills check`\n", a.stderr.paint(yellow, counts))
	}
	return nil
}

func stateCell(state catalog.State) cell {
	switch state {
	case catalog.StateReady:
		return cell{"✓ " + string(state), green}
	case catalog.StateNeedsSetup:
		return cell{"△ " + string(state), yellow}
	}
	return cell{"- " + string(state), dim}
}

// tokens shows what a skill costs in the prompt.
func tokens(snap *catalog.Snapshot, e *catalog.Entry) string {
	switch {
	case e.Fit == catalog.FitCut:
		return "cut"
	case !e.ModelVisible:
		return "-"
	}
	return strconv.Itoa(snap.Cost(e).Tokens)
}
