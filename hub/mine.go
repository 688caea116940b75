package hub

import "context"

// OwnRelease is a release as its publisher sees it, also while it is held back
// or deleted. Only knack's registry lists them.
type OwnRelease struct {
	OwnerHandle string   `json:"ownerHandle"`
	Slug        string   `json:"slug"`
	Version     string   `json:"version"`
	CreatedAt   Millis   `json:"createdAt"`
	Tags        []string `json:"tags,omitempty"`    // those that point at it
	Security    Security `json:"security"`          // its Summary says why a scan failed or a release is blocked
	Deleted     bool     `json:"deleted,omitempty"` // the release, or the whole skill
}

// Mine returns a page of the releases that the token's user may change, their
// organisations' included: skill by skill, and each one's newest first.
// ClawHub answers 404.
func (c *Client) Mine(ctx context.Context, page Paging) (*Page[OwnRelease], error) {
	return call[Page[OwnRelease]](ctx, c, get("skills", "-", "mine").paged(page))
}
