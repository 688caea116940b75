package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/text"
)

type pinOptions struct {
	place
	pin    bool
	reason string
}

func (a *app) skillsPin() *cobra.Command {
	opts := &pinOptions{pin: true}
	cmd := a.pinCommand("pin NAME", "Keep a skill at the version that is installed", opts)
	cmd.Example = `  knack skills pin gog --reason "reviewed in March"`
	cmd.Flags().StringVar(&opts.reason, "reason", "", "the `text` to show when an update skips it")
	return cmd
}

func (a *app) skillsUnpin() *cobra.Command {
	cmd := a.pinCommand("unpin NAME", "Let a pinned skill be updated again", &pinOptions{})
	cmd.Example = "  knack skills unpin gog"
	return cmd
}

func (a *app) pinCommand(use, short string, opts *pinOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short,
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              interruptible(func(cmd *cobra.Command, args []string) error { return a.runPin(cmd.Context(), args[0], *opts) }),
	}
	opts.addFlags(cmd)
	return cmd
}

func (a *app) runPin(ctx context.Context, name string, opts pinOptions) error {
	s, r, err := a.findInstalled(ctx, &opts.place, name)
	if err != nil {
		return err
	}
	done := "Pinned"
	switch {
	case r.Origin.Kind == "":
		err = fmt.Errorf("%s was not installed from a source, so nothing updates it", r.Name)
	case opts.pin:
		if opts.reason == "" {
			opts.reason = r.PinReason
		}
		err = s.Pin(ctx, r.Name, opts.reason)
	case !r.Pinned:
		err = fmt.Errorf("%s is not pinned", r.Name)
	default:
		done, err = "Unpinned", s.Unpin(ctx, r.Name)
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"ok": true, "name": r.Name, "path": r.Dir, "pinned": opts.pin, "version": r.Origin.Revision()})
	}
	a.stdout.printf("%s %s\n", done, text.Line(r.Name))
	return nil
}
