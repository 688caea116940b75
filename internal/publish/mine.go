package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/knack-skills/knack/hub"
)

// ErrNoListing means that a registry has no list of one's own releases.
var ErrNoListing = errors.New("it does not list a publisher's releases")

// Mine returns the releases that the client's user may change.
func Mine(ctx context.Context, c *hub.Client) ([]hub.OwnRelease, error) {
	all := []hub.OwnRelease{}
	seen := map[hub.NullString]bool{}
	for cursor := hub.NullString(""); !seen[cursor]; { // the last page leads back to the first
		seen[cursor] = true
		page, err := c.Mine(ctx, hub.Paging{Limit: 200, Cursor: cursor})
		if cursor == "" && lacksRoute(err) {
			return nil, fmt.Errorf("%s: %w", c.Registry, ErrNoListing)
		}
		if err != nil {
			return nil, err
		}
		all, cursor = append(all, page.Items...), page.NextCursor
	}
	return all, nil
}
