package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// Change is the body of the routes that alter a published skill. Each reads
// the fields that concern it.
type Change struct {
	OwnerHandle       string `json:"ownerHandle,omitempty"`
	Reason            string `json:"reason,omitempty"`
	Version           string `json:"version,omitempty"`
	NewSlug           string `json:"newSlug,omitempty"`
	TargetSlug        string `json:"targetSlug,omitempty"`
	SourceOwnerHandle string `json:"sourceOwnerHandle,omitempty"`
	TargetOwnerHandle string `json:"targetOwnerHandle,omitempty"`
}

// Changed is the reply to a [Change], with the fields that concern its route.
type Changed struct {
	OK                bool   `json:"ok"`
	SlugReservedUntil Millis `json:"slugReservedUntil,omitempty"`
	Slug              string `json:"slug,omitempty"`
	PreviousSlug      string `json:"previousSlug,omitempty"`
	Tag               string `json:"tag,omitempty"`
	Version           string `json:"version,omitempty"`
	SourceSlug        string `json:"sourceSlug,omitempty"`
	TargetSlug        string `json:"targetSlug,omitempty"`
}

// Delete hides a skill with all its releases.
func (c *Client) Delete(ctx context.Context, ref Ref, reason string) (*Changed, error) {
	return c.change(ctx, http.MethodDelete, ref, Change{Reason: reason})
}

// Undelete undoes [Client.Delete].
func (c *Client) Undelete(ctx context.Context, ref Ref, reason string) (*Changed, error) {
	return c.change(ctx, http.MethodPost, ref, Change{Reason: reason}, "undelete")
}

// DeleteVersion hides one release. Its number stays taken.
func (c *Client) DeleteVersion(ctx context.Context, ref Ref, version string) (*Changed, error) {
	return c.change(ctx, http.MethodDelete, ref, Change{Version: version}, "versions", version)
}

// RestoreVersion undoes [Client.DeleteVersion].
func (c *Client) RestoreVersion(ctx context.Context, ref Ref, version string) (*Changed, error) {
	return c.change(ctx, http.MethodPost, ref, Change{Version: version}, "versions", version, "restore")
}

// SetTag points a tag at a release.
func (c *Client) SetTag(ctx context.Context, ref Ref, tag, version string) (*Changed, error) {
	return c.change(ctx, http.MethodPost, ref, Change{Version: version}, "tags", tag)
}

// Rename gives a skill a new slug.
func (c *Client) Rename(ctx context.Context, ref Ref, slug string) (*Changed, error) {
	return c.change(ctx, http.MethodPost, ref, Change{NewSlug: slug}, "rename")
}

// Merge folds a skill into another.
func (c *Client) Merge(ctx context.Context, ref, into Ref) (*Changed, error) {
	return c.change(ctx, http.MethodPost, ref, Change{TargetSlug: into.Slug, SourceOwnerHandle: ref.Owner, TargetOwnerHandle: into.Owner}, "merge")
}

func (c *Client) change(ctx context.Context, method string, ref Ref, body Change, path ...string) (*Changed, error) {
	body.OwnerHandle = ref.Owner
	req := route(method, body, append([]string{"skills", ref.Slug}, path...)...)
	req.ref = ref
	return confirmed[Changed](ctx, c, req)
}

// Starred is the reply to [Client.Star].
type Starred struct {
	OK      bool `json:"ok"`
	Starred bool `json:"starred"`
	Already bool `json:"alreadyStarred"`
}

// Star adds a skill to the user's favourites.
func (c *Client) Star(ctx context.Context, ref Ref) (*Starred, error) {
	return confirmed[Starred](ctx, c, post(nil, "stars", ref.Slug).about(ref).repeatable())
}

// Unstarred is the reply to [Client.Unstar].
type Unstarred struct {
	OK        bool `json:"ok"`
	Unstarred bool `json:"unstarred"`
	Already   bool `json:"alreadyUnstarred"`
}

// Unstar undoes [Client.Star].
func (c *Client) Unstar(ctx context.Context, ref Ref) (*Unstarred, error) {
	return confirmed[Unstarred](ctx, c, route(http.MethodDelete, nil, "stars", ref.Slug).about(ref).repeatable())
}

// InstallEvent is what the stock clients post to /api/cli/telemetry/install,
// for a registry to count. This client reports no installs.
type InstallEvent struct {
	Event       string `json:"event"` // install
	Slug        string `json:"slug"`
	OwnerHandle string `json:"ownerHandle,omitempty"`
	Version     string `json:"version,omitempty"`
}

// confirmed is call for a write, whose reply must say that it was done.
func confirmed[T any](ctx context.Context, c *Client, req request) (*T, error) {
	reply, err := call[withRaw[T]](ctx, c, req)
	if err != nil {
		return nil, err
	}
	var outcome struct{ OK bool }
	if json.Unmarshal(reply.raw, &outcome) != nil || !outcome.OK {
		return nil, fmt.Errorf("%s: %s did not confirm the change: %s", req.ref, c.Registry, c.printable(string(reply.raw)))
	}
	return &reply.value, nil
}
