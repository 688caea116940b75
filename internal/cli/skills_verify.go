package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/install"
	"github.com/knack-skills/knack/internal/source"
	"github.com/knack-skills/knack/internal/store"
	"github.com/knack-skills/knack/internal/text"
)

type verifyOptions struct {
	place
	release releaseFlags
	card    bool
}

func (a *app) skillsVerify() *cobra.Command {
	opts := verifyOptions{place: place{readOnly: true}}
	cmd := &cobra.Command{
		Use:   "verify NAME",
		Short: "Get the registry's verdict on a skill, and check its files on disk",
		Long: `Get the registry's verdict on a skill, and check its files on disk.

The skill need not be installed. If it is, from whatever source, its files are
compared with those that were installed. The result is JSON. It exits 1 if the
registry does not pass the skill, or if a file differs.`,
		Example: `  knack skills verify @steipete/gog
  knack skills verify @steipete/gog --card`,
		Args:              wantArgs(1, 1),
		ValidArgsFunction: a.completeSkills,
		RunE:              interruptible(func(cmd *cobra.Command, args []string) error { return a.runVerify(cmd.Context(), args[0], opts) }),
	}
	opts.addFlags(cmd)
	opts.release.addFlags(cmd)
	registryFlag(cmd, &opts.release.registry)
	cmd.Flags().BoolVar(&opts.card, "card", false, "print the skill's card: its risks, in Markdown")
	return cmd
}

func (a *app) runVerify(ctx context.Context, name string, opts verifyOptions) error {
	a.json = a.json || !opts.card
	v, err := a.verify(ctx, name, opts)
	if v != nil && len(v.Changes) > 0 {
		a.stderr.printf("%s differs from what was installed:\n", text.Line(v.Record.Name))
		for _, c := range v.Changes {
			a.stderr.printf("  %-8s %s\n", c.Kind, text.Line(c.Path))
		}
	}
	if err != nil {
		return err
	}
	if err := a.printVerification(ctx, v); err != nil {
		return err
	}
	if !v.OK() {
		return exitStatus(1)
	}
	return nil
}

func (a *app) verify(ctx context.Context, name string, opts verifyOptions) (*install.Verification, error) {
	if err := opts.release.check(); err != nil {
		return nil, err
	}
	s, r, findErr := a.findInstalled(ctx, &opts.place, name)
	if findErr != nil && !errors.Is(findErr, store.ErrNotInstalled) {
		return nil, findErr
	}
	in, err := a.installer(s, consent{})
	if err != nil {
		return nil, err
	}
	o, err := source.Parse(name)
	if r != nil && (opts.release.registry == "" || opts.release.registry == r.Origin.Registry) {
		if opts.release.Version == "" && opts.release.Tag == "" {
			opts.release.Version = o.Version // as in @owner/slug@1.2.0
		}
		return in.Verify(ctx, r, opts.release.Selector)
	}
	if err != nil {
		return nil, err
	}
	o.Registry = opts.release.registry
	return in.VerifyRelease(ctx, o, opts.release.Selector)
}

func (a *app) printVerification(ctx context.Context, v *install.Verification) error {
	if a.json {
		doc, err := v.Document()
		if err != nil {
			return err
		}
		return a.printJSON(doc)
	}
	card, err := v.Card(ctx)
	if err == nil {
		a.stdout.printf("%s\n", strings.TrimSuffix(text.Block(card), "\n"))
	}
	return err
}
