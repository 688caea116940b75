package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/link"
	"github.com/knack-skills/knack/internal/text"
)

type linkOptions struct {
	link.Options
	project, all bool
	pluginDir    string
}

func (a *app) skillsLink() *cobra.Command {
	var opts linkOptions
	cmd := &cobra.Command{
		Use:   "link AGENT...",
		Short: "Make your skills appear in other agents' folders",
		Long: `Link each skill that is offered into the skills folders of other agents. Run it
again to add new skills and drop those that are gone. Only what knack made is touched.

Agents: ` + strings.Join(link.AppIDs(), ", "),
		Example: `  knack skills link claude-code cursor
  knack skills link codex --project --dry-run
  knack skills link --plugin-dir ./my-plugin`,
		ValidArgs: link.AppIDs(),
		Args:      cobra.ArbitraryArgs,
		RunE:      func(cmd *cobra.Command, args []string) error { return a.runLink(cmd.Context(), args, opts) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.project, "project", false, "use the working folder's skills folders, not the user's")
	flags.StringVar(&opts.pluginDir, "plugin-dir", "", "write the skills as a Claude Code plugin in this `folder`")
	flags.BoolVar(&opts.Copy, "copy", false, "make copies, not links")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show what would change")
	flags.BoolVarP(&opts.AllowOwnRoot, "yes", "y", false, "link even into a folder that knack's own agents read")
	return cmd
}

func (a *app) skillsUnlink() *cobra.Command {
	var opts linkOptions
	cmd := &cobra.Command{
		Use:   "unlink AGENT...",
		Short: "Remove the links that `link` made",
		Example: `  knack skills unlink claude-code
  knack skills unlink --all`,
		ValidArgs: link.AppIDs(),
		Args:      cobra.ArbitraryArgs,
		RunE:      func(cmd *cobra.Command, args []string) error { return a.runUnlink(cmd.Context(), args, opts) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.project, "project", false, "use the working folder's skills folders, not the user's")
	flags.BoolVar(&opts.all, "all", false, "unlink every folder, those of projects too")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show what would change")
	return cmd
}

// A linkTarget fills one folder.
type linkTarget func(link.Options) (*link.Result, error)

func (a *app) runLink(ctx context.Context, agents []string, opts linkOptions) error {
	if len(agents) == 0 && opts.pluginDir == "" {
		return usageError{fmt.Errorf("name an agent (%s), or pass --plugin-dir", strings.Join(link.AppIDs(), ", "))}
	}
	snap, err := a.snapshot()
	if err != nil {
		return err
	}
	dirs, err := link.Folders(snap.Config, agents, opts.project)
	if err != nil {
		return err
	}
	var targets []linkTarget
	for _, dir := range dirs {
		targets = append(targets, func(o link.Options) (*link.Result, error) { return link.Link(ctx, snap, dir, o) })
	}
	if dir := snap.Config.ExpandPath(opts.pluginDir); dir != "" {
		targets = append(targets, func(o link.Options) (*link.Result, error) { return link.WritePlugin(ctx, snap, dir, o) })
	}

	// Every question comes before any change.
	results, err := runTargets(targets, link.Options{DryRun: true, Copy: opts.Copy})
	if err != nil {
		return err
	}
	if opts.AllowOwnRoot, err = a.agreeToOwnRoots(results, opts); err != nil {
		return err
	}
	if !opts.DryRun {
		if results, err = runTargets(targets, opts.Options); err != nil {
			return err
		}
	}
	return a.printLinks(results, opts.DryRun)
}

func runTargets(targets []linkTarget, opts link.Options) ([]*link.Result, error) {
	results := make([]*link.Result, len(targets))
	for i, target := range targets {
		var err error
		if results[i], err = target(opts); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// agreeToOwnRoots says which of our own agents would see more, and asks.
func (a *app) agreeToOwnRoots(plans []*link.Result, opts linkOptions) (bool, error) {
	widens := false
	for _, plan := range plans {
		if plan.Widens() {
			widens = true
			a.stderr.printf("%s %s\n", a.stderr.paint(yellow, "warning:"), text.Line(fmt.Sprintf(
				"knack and OpenClaw load skills from %s too, so these skills can reach %s: %s",
				plan.Dir, text.Some(plan.Readers, 8), text.Some(plan.Skills(link.Added, link.Updated), 8))))
		}
	}
	if !widens || opts.AllowOwnRoot || opts.DryRun {
		return opts.AllowOwnRoot, nil
	}
	agreed, err := a.confirm("Link them there?")
	if errors.Is(err, errNoTerminal) {
		return false, withHint(fmt.Errorf("nothing was linked: %w", err), "pass --yes to link into that folder")
	} else if err == nil && !agreed {
		err = errors.New("nothing was linked")
	}
	return agreed, err
}

func (a *app) runUnlink(ctx context.Context, agents []string, opts linkOptions) error {
	if (len(agents) > 0) == opts.all {
		return usageError{errors.New("either name an agent or pass --all")}
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	dirs, err := link.Folders(cfg, agents, opts.project)
	if opts.all {
		dirs, err = link.Linked(cfg)
	}
	if err != nil {
		return err
	}
	var targets []linkTarget
	for _, dir := range dirs {
		targets = append(targets, func(o link.Options) (*link.Result, error) { return link.Unlink(ctx, cfg, dir, o) })
	}
	results, err := runTargets(targets, opts.Options)
	if err != nil {
		return err
	}
	return a.printLinks(results, opts.DryRun)
}

func (a *app) printLinks(results []*link.Result, dryRun bool) error {
	if a.json {
		return a.printJSON(struct {
			OK      bool           `json:"ok"`
			DryRun  bool           `json:"dryRun"`
			Folders []*link.Result `json:"folders"`
		}{true, dryRun, results})
	}
	if len(results) == 0 {
		a.stdout.printf("nothing is linked\n")
	}
	styles := map[link.Action]style{link.Added: green, link.Updated: cyan, link.Removed: red, link.Skipped: yellow}
	for _, r := range results {
		a.stdout.printf("%s: %s\n", a.stdout.paint(bold, text.Line(r.Dir)), countLinks(r))
		rows := newTable()
		for _, c := range r.Changes {
			detail := c.Source
			if c.Action == link.Skipped {
				detail = c.Reason
			} else if c.Copy {
				detail = "a copy of " + c.Source
			}
			if c.Action != link.Unchanged {
				rows.add(cell{string(c.Action), styles[c.Action]}, cell{c.Skill, plain}, cell{detail, dim})
			}
		}
		rows.print(a.stdout, "  ")
	}
	if dryRun {
		a.stdout.printf("dry run: nothing was changed\n")
	}
	return nil
}

func countLinks(r *link.Result) string {
	var counts []string
	for _, action := range []link.Action{link.Added, link.Updated, link.Removed, link.Unchanged, link.Skipped} {
		if n := len(r.Skills(action)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, action))
		}
	}
	if counts == nil {
		return "nothing to do"
	}
	return strings.Join(counts, ", ")
}
