package db

import (
	"context"
	"fmt"
	"strconv"

	"github.com/knack-skills/knack/hub"
)

// selectSkills reads skills s with their owners a and latest releases r, into skillFields.
const selectSkills = `SELECT s.id, s.owner_id, s.slug, s.display_name, s.summary, s.topics, s.tags, s.listed,
	s.versions, s.downloads, s.installs, s.stars, s.created_at, s.updated_at, s.deleted_at,
	a.handle, a.display_name, a.verified, ` + releaseColumns + `
	FROM skills s JOIN accounts a ON a.id = s.owner_id JOIN releases r ON r.id = s.latest_id `

func skillFields(s *Skill) []any {
	return append([]any{
		&s.ID, &s.OwnerID, &s.Slug, &s.DisplayName, &s.Summary, asJSON{&s.Topics}, asJSON{&s.Tags}, &s.Listed,
		&s.Stats.Versions, &s.Stats.Downloads, &s.Stats.Installs, &s.Stats.Stars, &s.CreatedAt, &s.UpdatedAt, &s.DeletedAt,
		&s.Owner.Handle, &s.Owner.DisplayName, &s.Owner.Verified,
	}, releaseFields(&s.Latest)...)
}

// Skill finds a skill by its ID.
func (c Conn) Skill(ctx context.Context, id int64) (Skill, error) {
	return one(ctx, c, skillFields, selectSkills+`WHERE s.id = $1`, id)
}

// SkillsNamed lists the skills that have a name, deleted ones too, by owner.
func (c Conn) SkillsNamed(ctx context.Context, ref hub.Ref) ([]Skill, error) {
	if ref.Owner == "" {
		return all(ctx, c, skillFields, selectSkills+`WHERE s.slug = $1 ORDER BY a.handle`, ref.Slug)
	}
	return all(ctx, c, skillFields, selectSkills+`WHERE s.slug = $1 AND a.handle = $2`, ref.Slug, ref.Owner)
}

// SkillsOnceNamed lists the skills that a former name leads to.
func (c Conn) SkillsOnceNamed(ctx context.Context, ref hub.Ref) ([]Skill, error) {
	return all(ctx, c, skillFields, selectSkills+`WHERE s.id IN (SELECT d.skill_id FROM redirects d
		JOIN accounts o ON o.id = d.owner_id WHERE d.slug = $1 AND $2 IN ('', o.handle)) ORDER BY a.handle`, ref.Slug, ref.Owner)
}

// Order is a column that listings are sorted by: names upwards, the others downwards.
// Of skills with equal counts the oldest leads, since a copy comes after its original.
type Order string

// The orders.
const (
	ByUpdated   Order = "updated_at"
	ByCreated   Order = "created_at"
	ByDownloads Order = "downloads"
	ByInstalls  Order = "installs"
	ByStars     Order = "stars"
	ByName      Order = "slug"
)

// Position is a place in a listing. Pages are found by it, so none shifts when skills are added.
type Position struct {
	Number int64  `json:"n,omitempty"`
	Name   string `json:"s,omitempty"`
	ID     int64  `json:"id"`
}

// Position returns a skill's place in this order.
func (o Order) Position(s *Skill) Position {
	p := Position{ID: s.ID}
	switch o {
	case ByUpdated:
		p.Number = int64(s.UpdatedAt)
	case ByCreated:
		p.Number = int64(s.CreatedAt)
	case ByDownloads:
		p.Number = s.Stats.Downloads
	case ByInstalls:
		p.Number = s.Stats.Installs
	case ByStars:
		p.Number = s.Stats.Stars
	case ByName:
		p.Name = s.Slug
	}
	return p
}

// Listing selects skills.
type Listing struct {
	Order  Order
	After  Position // the zero value is the start
	Limit  int
	Owner  string
	Prefix string
	// OwnedBy selects all skills of an account and its organisations, in place of the listed ones.
	OwnedBy int64
}

// Skills returns one page of a listing.
func (c Conn) Skills(ctx context.Context, l Listing) ([]Skill, error) {
	type way struct{ keyword, beyond string }
	upwards, downwards := way{"ASC", ">"}, way{"DESC", "<"}
	var args []any
	arg := func(v any) string {
		args = append(args, v)
		return "$" + strconv.Itoa(len(args))
	}
	where := `WHERE s.listed`
	if l.OwnedBy != 0 {
		where = fmt.Sprintf(`WHERE s.owner_id IN (SELECT org_id FROM members WHERE account_id = %[1]s UNION SELECT %[1]s)`, arg(l.OwnedBy))
	}
	if l.Owner != "" {
		where += ` AND a.handle = ` + arg(l.Owner)
	}
	if l.Prefix != "" {
		where += ` AND s.slug >= ` + arg(l.Prefix) + ` AND s.slug < ` + arg(l.Prefix+"~") // no slug has a greater letter
	}
	direction, ties, key := downwards, upwards, any(l.After.Number)
	switch l.Order {
	case ByName:
		direction, key = upwards, l.After.Name
	case ByUpdated, ByCreated:
		ties = downwards
	}
	if l.After.ID != 0 {
		where += fmt.Sprintf(` AND s.%[1]s %[2]s= %[3]s AND (s.%[1]s %[2]s %[3]s OR s.id %[4]s %[5]s)`,
			l.Order, direction.beyond, arg(key), ties.beyond, arg(l.After.ID))
	}
	where += fmt.Sprintf(` ORDER BY s.%s %s, s.id %s LIMIT %s`, l.Order, direction.keyword, ties.keyword, arg(l.Limit))
	return all(ctx, c, skillFields, selectSkills+where, args...)
}

// AddSkill stores a new skill and sets its ID. No query finds it until it has a latest release.
func (tx *Tx) AddSkill(ctx context.Context, s *Skill) (err error) {
	s.ID, err = one(ctx, tx.Conn, column[int64], `INSERT INTO skills (owner_id, slug, created_at, updated_at)
		VALUES ($1, $2, $3, $3) RETURNING id`, s.OwnerID, s.Slug, s.CreatedAt)
	return err
}

// SaveSkill writes all but a skill's counters.
func (tx *Tx) SaveSkill(ctx context.Context, s *Skill) error {
	err := tx.exec(ctx, `UPDATE skills SET owner_id = $2, slug = $3, display_name = $4, summary = $5, topics = $6, tags = $7,
		latest_id = $8, listed = $9, versions = $10, updated_at = $11, deleted_at = $12 WHERE id = $1`,
		s.ID, s.OwnerID, s.Slug, s.DisplayName, s.Summary, asJSON{s.Topics}, asJSON{s.Tags},
		s.Latest.ID, s.Listed, s.Stats.Versions, s.UpdatedAt, s.DeletedAt)
	if err != nil {
		return err
	}
	return tx.touchSkill(ctx, s.ID)
}

// Redirect makes a skill's present name, and its former ones, lead to the skill with the given ID.
func (tx *Tx) Redirect(ctx context.Context, s *Skill, toID int64) error {
	if err := tx.touchSkill(ctx, s.ID); err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE redirects SET skill_id = $2 WHERE skill_id = $1`, s.ID, toID); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO redirects VALUES ($1, $2, $3)
		ON CONFLICT (slug, owner_id) DO UPDATE SET skill_id = $3`, s.Slug, s.OwnerID, toID)
}

// DeleteRedirect frees a skill's present name from an earlier use.
func (tx *Tx) DeleteRedirect(ctx context.Context, s *Skill) error {
	return tx.exec(ctx, `DELETE FROM redirects WHERE slug = $1 AND owner_id = $2`, s.Slug, s.OwnerID)
}

// AddEvent adds to a skill's record.
func (tx *Tx) AddEvent(ctx context.Context, skillID int64, e Event) error {
	return tx.exec(ctx, `INSERT INTO events (skill_id, version, action, actor, reason, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		skillID, e.Version, e.Action, e.Actor, e.Reason, e.CreatedAt)
}

// Events lists a skill's record, newest first.
func (c Conn) Events(ctx context.Context, skillID int64) ([]Event, error) {
	return all(ctx, c, func(e *Event) []any { return []any{&e.Version, &e.Action, &e.Actor, &e.Reason, &e.CreatedAt} },
		`SELECT version, action, actor, reason, created_at FROM events WHERE skill_id = $1 ORDER BY id DESC`, skillID)
}
