package db

import (
	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/hub"
)

// Account is a person or an organisation.
type Account struct {
	hub.Publisher
	ID        int64      `json:"-"`
	Org       bool       `json:"organisation"`
	Admin     bool       `json:"admin"`
	CreatedAt hub.Millis `json:"createdAt"`
}

// Scope is how much a token allows. Each includes those before it.
type Scope int

// The scopes.
const (
	ScopeRead Scope = iota + 1
	ScopeWrite
	ScopeAdmin
)

func (s Scope) String() string { return [...]string{"none", "read", "write", "admin"}[s] }

// MarshalText gives the scope's name.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Token describes a token or a session. It does not hold the secret.
type Token struct {
	ID        string     `json:"id"`
	Handle    string     `json:"handle"`
	Label     string     `json:"label"`
	Scope     Scope      `json:"scope"`
	CreatedAt hub.Millis `json:"createdAt"`
	ExpiresAt hub.Millis `json:"expiresAt,omitempty"` // 0 means never
	AccountID int64      `json:"-"`
	ParentID  string     `json:"-"`                  // for a session, the token that signed in
	IssuerID  string     `json:"issuerId,omitempty"` // the token that made it or approved its login
}

// Device is a login that a command line started, and that a person approves in a browser.
type Device struct {
	UserCode   string
	Label      string // the client's own words
	Scope      Scope
	ExpiresAt  hub.Millis
	Denied     bool
	ApprovedBy string // a token's ID
}

// Ticket allows an account to upload one file.
type Ticket struct {
	AccountID int64
	SHA256    string
	Size      int64
	ExpiresAt hub.Millis
}

// Skill is what all releases of a skill share. Its texts are those of its latest release.
type Skill struct {
	hub.Skill
	ID      int64
	OwnerID int64
	Owner   hub.Publisher
	// Latest can be installed if the skill is Listed. Otherwise it says why not.
	Latest    Release
	Listed    bool
	DeletedAt hub.Millis
}

// Ref returns the skill's full name.
func (s *Skill) Ref() hub.Ref { return hub.Ref{Owner: s.Owner.Handle, Slug: s.Slug} }

// Item returns the skill as a row of a listing.
func (s *Skill) Item() hub.ListItem {
	return hub.ListItem{Skill: s.Skill, LatestVersion: s.Latest.Wire(), OwnerHandle: s.Owner.Handle}
}

// StatusPending is the [Release.Status] until the first scan ends.
const StatusPending = "pending"

// Ruling is an admin's decision about a release. It outranks the scan.
type Ruling string

// The rulings.
const (
	NoRuling Ruling = ""
	Blocked  Ruling = "blocked"
	Cleared  Ruling = "cleared"
)

// Release is one version of a skill. Its files never change.
type Release struct {
	ID, SkillID int64
	Version     string
	DisplayName string
	Summary     string
	Topics      []string
	Changelog   string
	Source      *hub.PublishSource // the publisher's claim, which nothing has checked
	PublishedBy string             // a person's handle
	RequestHash string             // of the request that made it, to know a repeat
	Fingerprint string
	ZipSHA256   string
	ZipSize     int64

	Status       string // [StatusPending], or the name of an [audit.Status]
	Risk         string // the name of an [audit.Risk], once there is a report
	ScanError    string // why the Status is error
	RulesVersion int
	ScannedAt    hub.Millis
	Ruling       Ruling
	RulingReason string

	CreatedAt, DeletedAt hub.Millis
}

// Standing returns the release's [hub.Security] status, with any ruling applied.
func (r *Release) Standing() string {
	switch r.Ruling {
	case Blocked:
		return hub.StatusMalicious
	case Cleared:
		return hub.StatusClean
	}
	switch r.Status {
	case StatusPending:
		return hub.StatusPending
	case audit.Pass.String():
		return hub.StatusClean
	case audit.Review.String(), audit.Warn.String():
		return hub.StatusSuspicious
	case audit.Malicious.String():
		return hub.StatusMalicious
	}
	return hub.StatusError
}

// Installable reports whether the release may be downloaded.
func (r *Release) Installable() bool {
	standing := r.Standing()
	return r.DeletedAt == 0 && (standing == hub.StatusClean || standing == hub.StatusSuspicious)
}

// Audit returns the release's grade, with any ruling applied. It is nil while pending.
func (r *Release) Audit() *hub.Audit {
	grade := &hub.Audit{Status: r.Status, Risk: r.Risk}
	switch {
	case r.Ruling == Blocked:
		grade.Status = audit.Malicious.String()
	case r.Ruling == Cleared:
		grade.Status = audit.Pass.String()
	case r.Status == StatusPending:
		return nil
	}
	return grade
}

// Wire returns the release as the protocol has it, without its files.
func (r *Release) Wire() *hub.Version {
	return &hub.Version{Version: r.Version, CreatedAt: r.CreatedAt, Changelog: r.Changelog, Audit: r.Audit()}
}

// Job is one scan of a release.
type Job struct {
	ID, ReleaseID int64
	Binding       bool   // its outcome becomes the release's status
	State         string // as [hub.Scan] has it
	Attempts      int
	Error         string
	Report        *audit.Report // only if not binding

	CreatedAt, UpdatedAt, DoneAt hub.Millis
}

// Event is an entry in a skill's record of deletions, moves and rulings.
type Event struct {
	Version   string     `json:"version,omitempty"`
	Action    string     `json:"action"`
	Actor     string     `json:"actor"`
	Reason    string     `json:"reason,omitempty"`
	CreatedAt hub.Millis `json:"createdAt"`
}
