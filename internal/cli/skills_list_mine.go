package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/publish"
	"github.com/knack-skills/knack/internal/text"
)

// runListMine lists the user's releases in a registry, with the state of each.
func (a *app) runListMine(ctx context.Context, registry string) error {
	client, err := a.hub(registry)
	if err != nil {
		return err
	}
	if client.Token == "" {
		return notSignedIn(client)
	}
	releases, err := publish.Mine(ctx, client)
	if errors.Is(err, publish.ErrNoListing) {
		return withHint(err, "see one release's state with `knack skills verify @owner/slug --version VERSION`")
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			Registry string           `json:"registry"`
			Releases []hub.OwnRelease `json:"releases"`
		}{client.Registry, releases})
	}
	if len(releases) == 0 {
		a.stdout.printf("You have no releases in %s. Make one with `knack skills publish PATH`.\n", text.Line(client.Registry))
		return nil
	}
	rows := newTable("SKILL", "VERSION", "STATE", "TAGS", "PUBLISHED", "DETAIL")
	for _, r := range releases {
		state, detail := scanCell(r.Security), r.Security.Summary
		if r.Deleted {
			state = cell{"deleted", dim}
		}
		if r.Deleted || r.Security.Status == hub.StatusClean {
			detail = ""
		}
		rows.add(cell{hub.Ref{Owner: r.OwnerHandle, Slug: r.Slug}.String(), bold}, cell{text: r.Version}, state,
			cell{text: strings.Join(r.Tags, ",")}, cell{r.CreatedAt.Time().Format(time.DateTime), dim}, cell{text: detail})
	}
	rows.print(a.stdout, "")
	return nil
}
