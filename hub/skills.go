package hub

import (
	"context"
	"encoding/json"
)

// Skill is what all releases of a skill share.
type Skill struct {
	Slug        string            `json:"slug"`
	DisplayName string            `json:"displayName"`
	Summary     string            `json:"summary,omitempty"`
	Topics      []string          `json:"topics,omitempty"`
	Tags        map[string]string `json:"tags"` // tag to version
	Stats       Stats             `json:"stats"`
	CreatedAt   Millis            `json:"createdAt"`
	UpdatedAt   Millis            `json:"updatedAt"`
}

// Stats are a skill's counters.
type Stats struct {
	Downloads int64 `json:"downloads"`
	Installs  int64 `json:"installs"`
	Stars     int64 `json:"stars"`
	Versions  int64 `json:"versions"`
}

// Version is one release.
type Version struct {
	Version   string `json:"version"`
	CreatedAt Millis `json:"createdAt"`
	Changelog string `json:"changelog"`
	License   string `json:"license,omitempty"` // the clawhub client accepts only MIT-0
	Files     []File `json:"files,omitempty"`   // from [Client.Version] only
	Audit     *Audit `json:"audit,omitempty"`
}

// ListOptions choose and order the skills of a listing.
type ListOptions struct {
	Paging
	Sort   string // updated, createdAt, downloads, installs, stars, name, recommended or trending
	Prefix string // of the slug
}

// ListItem is one skill of a listing.
type ListItem struct {
	Skill
	LatestVersion *Version `json:"latestVersion,omitempty"`
	OwnerHandle   string   `json:"ownerHandle,omitempty"` // knack's
}

// List returns a page of the registry's skills.
func (c *Client) List(ctx context.Context, opts ListOptions) (*Page[ListItem], error) {
	return call[Page[ListItem]](ctx, c, get("skills").paged(opts.Paging).with("sort", opts.Sort).with("prefix", opts.Prefix))
}

// Detail is a skill with its owner and latest release.
type Detail struct {
	Skill         Skill       `json:"skill"`
	LatestVersion *Version    `json:"latestVersion"` // nil for a GitHub-backed skill
	Owner         Publisher   `json:"owner"`
	Moderation    *Moderation `json:"moderation,omitempty"`
	LookAlikes    []LookAlike `json:"lookAlikes,omitempty"`
}

// Skill describes a skill.
func (c *Client) Skill(ctx context.Context, ref Ref) (*Detail, error) {
	return call[Detail](ctx, c, getSkill(ref))
}

// Versions returns a page of a skill's releases, newest first.
func (c *Client) Versions(ctx context.Context, ref Ref, page Paging) (*Page[Version], error) {
	return call[Page[Version]](ctx, c, getSkill(ref, "versions").paged(page))
}

// SkillName is the part of a [Skill] that comes with one release.
type SkillName struct {
	Slug        string `json:"slug"`
	DisplayName string `json:"displayName"`
}

// VersionDetail is a release with its files.
type VersionDetail struct {
	Skill   SkillName `json:"skill"`
	Version Version   `json:"version"`
}

// Version describes one release, with the hash of each file.
func (c *Client) Version(ctx context.Context, ref Ref, version string) (*VersionDetail, error) {
	return call[VersionDetail](ctx, c, getSkill(ref, "versions", version))
}

// VersionName names a release in a [Resolution].
type VersionName struct {
	Version string `json:"version"`
}

// Resolution says which release has a fingerprint.
type Resolution struct {
	Match         *VersionName `json:"match"` // nil if none has
	LatestVersion *VersionName `json:"latestVersion"`
}

// Resolve finds the release whose files have the given [Fingerprint].
func (c *Client) Resolve(ctx context.Context, ref Ref, fingerprint string) (*Resolution, error) {
	return call[Resolution](ctx, c, get("resolve").with("slug", ref.Slug).about(ref).with("hash", fingerprint))
}

// withRaw decodes a value and keeps its JSON, for fields that T does not have.
type withRaw[T any] struct {
	value T
	raw   json.RawMessage
}

func (w *withRaw[T]) UnmarshalJSON(data []byte) error {
	w.raw = append(w.raw[:0], data...)
	return json.Unmarshal(data, &w.value)
}
