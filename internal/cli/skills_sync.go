package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/install"
	"github.com/knack-skills/knack/internal/lockfile"
	"github.com/knack-skills/knack/internal/text"
)

type syncOptions struct {
	place
	consent
	frozen bool
}

func (a *app) skillsSync() *cobra.Command {
	var opts syncOptions
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Install exactly the skills in knack.lock",
		Long: `Install exactly the skills in knack.lock, which lies beside the skills folder.

It fetches what is missing or different, and removes what knack installed and the
lock no longer lists. Hand-made skills stay. It goes on past a failure.

--frozen fetches only skills that were never here. On any other difference it
changes nothing and exits 1.`,
		Example: `  knack skills sync
  knack skills sync --frozen --workdir .`,
		Args: wantArgs(0, 0),
		RunE: interruptible(func(cmd *cobra.Command, _ []string) error { return a.runSync(cmd.Context(), opts) }),
	}
	opts.place.addFlags(cmd)
	opts.consent.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.frozen, "frozen", false, "fail on any drift from the lock, for CI")
	return cmd
}

func (a *app) runSync(ctx context.Context, opts syncOptions) error {
	if opts.frozen && opts.force {
		return usageError{errors.New("use either --frozen or --force")}
	}
	s, err := a.openStore(ctx, opts.place)
	if err != nil {
		return err
	}
	in, err := a.installer(s, opts.consent)
	if err != nil {
		return err
	}
	outcomes, err := in.Sync(ctx, opts.frozen)
	if errors.Is(err, install.ErrNoLock) {
		return withHint(err, "an install writes it; for one that lies elsewhere, add --workdir FOLDER")
	} else if err != nil {
		return err
	}
	matching := 0
	err = a.reportOutcomes(opts.place, outcomes, func(p place, o outcomeJSON) {
		if o.Status != install.Current {
			a.printOutcome(p, o)
		}
		if o.Status == install.Current || o.Changed() {
			matching++
		}
	})
	if err == nil && !a.json {
		a.stdout.printf("%s in sync with %s\n", text.Count(matching, "skill"), lockfile.Name)
	}
	return err
}
