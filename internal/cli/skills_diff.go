package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/install"
	"github.com/knack-skills/knack/internal/text"
)

type diffOptions struct {
	place
	release releaseFlags
	local   bool
}

func (a *app) skillsDiff() *cobra.Command {
	opts := diffOptions{place: place{readOnly: true}}
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what an update would change, or what you changed",
		Example: `  knack skills diff gog
  knack skills diff gog --local`,
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              interruptible(func(cmd *cobra.Command, args []string) error { return a.runDiff(cmd.Context(), args, opts) }),
	}
	opts.addFlags(cmd)
	opts.release.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.local, "local", false, "show your own edits since the install")
	return cmd
}

func (a *app) runDiff(ctx context.Context, args []string, opts diffOptions) error {
	if opts.local && opts.release != (releaseFlags{}) {
		return usageError{errors.New("--local compares with the installed version, so it takes no --version or --tag")}
	}
	in, records, err := a.oneOrAll(ctx, &opts.place, consent{}, args)
	if err != nil {
		return err
	}
	to, err := opts.release.applyTo(records[0].Origin.Floating())
	if err != nil {
		return err
	}
	var d *install.Diff
	if opts.local {
		d, err = in.Edits(ctx, records[0])
	} else {
		d, err = in.Diff(ctx, records[0], to)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(d)
	case len(d.Files) == 0:
		a.stdout.printf("No differences.\n")
	}
	for _, f := range d.Files {
		a.stdout.printf("%s\n", a.stdout.paint(bold, f.Kind+": "+text.Line(f.Path)))
		printDiff(a.stdout, f.Patch)
	}
	printGains(a.stdout, text.Line(d.Name), d.Gained)
	return nil
}
