package registry

import "github.com/knack-skills/knack/internal/registry/db"

// The records that the registry hands out. Package db describes their fields and methods.
type (
	Account = db.Account
	Token   = db.Token
	Scope   = db.Scope
	Device  = db.Device
	Skill   = db.Skill
	Release = db.Release
	Ruling  = db.Ruling
	Event   = db.Event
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
