package registry

import "github.com/knack-skills/knack/internal/registry/db"

type (
	// Account is a person or an organisation.
	Account = db.Account
	// Token describes a token, without its secret.
	Token = db.Token
	// Scope is how much a token allows.
	Scope = db.Scope
	// Device is a login that awaits approval.
	Device = db.Device
	// Skill is what all releases of a skill share.
	Skill = db.Skill
	// Release is one version of a skill.
	Release = db.Release
	// Ruling is an admin's decision about a release.
	Ruling = db.Ruling
	// Event is an entry in a skill's record.
	Event = db.Event
)

// The scopes of a token, and an admin's rulings.
const (
	ScopeRead  = db.ScopeRead
	ScopeWrite = db.ScopeWrite
	ScopeAdmin = db.ScopeAdmin

	NoRuling = db.NoRuling
	Blocked  = db.Blocked
	Cleared  = db.Cleared
)
