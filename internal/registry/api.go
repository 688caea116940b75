// Package registry is the skill registry's service, with no HTTP in it.
// THIS FILE IS THE AGREED API; its bodies are arriving in other files, with the same signatures.
// Inside the package: r.db (*db.DB) reads, r.change(ctx, func(*db.Tx) error) writes and raises the generation.
package registry

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"time"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/archive"
	"github.com/knack-skills/knack/internal/registry/db"
)

var errSoon = errors.New("not written yet")

// Limits.
const (
	MaxFiles        = 1000
	MaxFileSize     = hub.MaxFileSize
	MaxReleaseSize  = hub.MaxReleaseSize
	MaxPageSize     = 200
	SessionLifetime = 30 * 24 * time.Hour
)

type Options struct {
	Data string
	Log  *slog.Logger // nil discards
	// PublishWait is how long Publish waits for the scan, so that it can answer "published". 0 does not wait; a server wants 2 s.
	PublishWait  time.Duration
	NoSync       bool // for tests and seeding: no fsync
	Now          func() time.Time
	Audit        func(context.Context, fs.FS, audit.Options) *audit.Report // nil is audit.Scan
	ScanTimeout  time.Duration
	RulesVersion int
}
type Registry struct{ db *db.DB }

func Open(ctx context.Context, opts Options) (*Registry, error) { return nil, errSoon }
func (r *Registry) Close() error                                { return errSoon }

// Run scans until ctx ends. Drain scans what is queued now and returns (tests, seeding).
func (r *Registry) Run(ctx context.Context) error   { return errSoon }
func (r *Registry) Drain(ctx context.Context) error { return errSoon }

// Generation is one atomic load. Read it BEFORE computing what you cache. Reads that take no Caller are the same for everyone.
func (r *Registry) Generation() uint64             { return 0 }
func (r *Registry) Ping(ctx context.Context) error { return errSoon }

type Totals struct{ Accounts, Skills, Releases, OpenScans int64 }

func (r *Registry) Totals(ctx context.Context) (Totals, error) { return Totals{}, errSoon }

// Backup writes a tar.gz; Restore unpacks one into a folder that is empty or missing.
func (r *Registry) Backup(ctx context.Context, w io.Writer) error      { return errSoon }
func Restore(ctx context.Context, backup io.Reader, data string) error { return errSoon }

// Caller is who is asking. The zero value is anonymous. The read gate (--public) is the server's.
type Caller struct {
	Account // Handle, DisplayName, ID...
	Scope   Scope
	TokenID string // for rate limits; a session has its token's
}

// Operator is whoever can open the data folder: the command line. It is an admin.
func Operator() Caller           { return Caller{} }
func (c Caller) SignedIn() bool  { return false }
func (c Caller) IsAdmin() bool   { return false }
func (c Caller) User() *hub.User { return nil }

// ParseScope reads "read", "write", "admin" or a list such as "read write". "" gives 0, the default.
func ParseScope(s string) (Scope, error) { return 0, errSoon }

// EnsureUser and EnsureOrg make an account unless it exists. Admins only, as are UpdateAccount, SetMember and Accounts.
func (r *Registry) EnsureUser(ctx context.Context, c Caller, handle string) (*Account, error) {
	return nil, errSoon
}
func (r *Registry) EnsureOrg(ctx context.Context, c Caller, handle string) (*Account, error) {
	return nil, errSoon
}

type AccountChange struct {
	DisplayName     *string
	Admin, Verified *bool
}

func (r *Registry) UpdateAccount(ctx context.Context, c Caller, handle string, change AccountChange) error {
	return errSoon
}
func (r *Registry) SetMember(ctx context.Context, c Caller, org, handle string, member bool) error {
	return errSoon
}
func (r *Registry) Accounts(ctx context.Context, c Caller) ([]Account, error)    { return nil, errSoon }
func (r *Registry) Account(ctx context.Context, handle string) (*Account, error) { return nil, errSoon }
func (r *Registry) Members(ctx context.Context, org string) ([]Account, error)   { return nil, errSoon }

type TokenOptions struct {
	Handle   string // "" is the caller; the account must exist
	Label    string
	Scope    Scope         // 0 is all that the account and the caller may do
	Lifetime time.Duration // 0 is for ever
}

func (r *Registry) CreateToken(ctx context.Context, c Caller, opts TokenOptions) (secret string, _ *Token, _ error) {
	return "", nil, errSoon
}

// Tokens lists an account's; "" is the caller's, or everyone's for the Operator.
func (r *Registry) Tokens(ctx context.Context, c Caller, handle string) ([]Token, error) {
	return nil, errSoon
}
func (r *Registry) RevokeToken(ctx context.Context, c Caller, id string) error { return errSoon }

// Authenticate and Session are cached in memory already.
func (r *Registry) Authenticate(ctx context.Context, token string) (Caller, error) {
	return Caller{}, errSoon
}

// SignIn trades a token for a session's secret (the cookie).
func (r *Registry) SignIn(ctx context.Context, token string) (session string, _ error) {
	return "", errSoon
}
func (r *Registry) Session(ctx context.Context, session string) (Caller, error) {
	return Caller{}, errSoon
}
func (r *Registry) SignOut(ctx context.Context, session string) error { return errSoon }

// StartDevice leaves VerificationURI for the server to fill in.
func (r *Registry) StartDevice(ctx context.Context, req hub.DeviceCodeRequest) (*hub.DeviceCode, error) {
	return nil, errSoon
}
func (r *Registry) Device(ctx context.Context, c Caller, userCode string) (*Device, error) {
	return nil, errSoon
}
func (r *Registry) DecideDevice(ctx context.Context, c Caller, userCode string, approve bool) error {
	return errSoon
}

// PollDevice gives the token once, or else a refusal.
func (r *Registry) PollDevice(ctx context.Context, deviceCode string) (*hub.DeviceToken, *hub.DeviceRefusal, error) {
	return nil, nil, errSoon
}

func (r *Registry) NewTicket(ctx context.Context, c Caller, file hub.File) (ticket string, _ error) {
	return "", errSoon
}
func (r *Registry) Upload(ctx context.Context, c Caller, ticket string, body io.Reader) (*hub.Stored, error) {
	return nil, errSoon
}

// Publish takes uploaded files; PublishFiles takes the contents (multipart, seeding) and ignores p.Files. Neither sets LookAlikes.
func (r *Registry) Publish(ctx context.Context, c Caller, p hub.Publication) (*hub.Published, error) {
	return nil, errSoon
}
func (r *Registry) PublishFiles(ctx context.Context, c Caller, p hub.Publication, files []archive.File) (*hub.Published, error) {
	return nil, errSoon
}

// Skill finds a skill, listed or not. A deleted one is ErrGone. "Skill not found" is in the ErrNotFound message.
func (r *Registry) Skill(ctx context.Context, ref hub.Ref) (*Skill, error) { return nil, errSoon }

// Release finds a release in any state but deleted. "Version not found" is in its ErrNotFound message.
func (r *Registry) Release(ctx context.Context, ref hub.Ref, sel hub.Selector) (*Skill, *Release, error) {
	return nil, nil, errSoon
}

// Releases pages those not deleted, newest first.
func (r *Registry) Releases(ctx context.Context, s *Skill, page hub.Paging) (*hub.Page[Release], error) {
	return nil, errSoon
}

type ListOptions struct {
	hub.ListOptions
	Owner string
}

// List pages the listed skills; s.Item() gives the wire form.
func (r *Registry) List(ctx context.Context, opts ListOptions) (*hub.Page[Skill], error) {
	return nil, errSoon
}

// Owned is a skill with all its releases, newest first.
type Owned struct {
	Skill
	Releases []Release
}

// Mine pages the skills of the caller and their organisations, held and deleted ones too.
func (r *Registry) Mine(ctx context.Context, c Caller, page hub.Paging) (*hub.Page[Owned], error) {
	return nil, errSoon
}
func (r *Registry) Files(ctx context.Context, rel *Release) ([]hub.File, error) { return nil, errSoon }

// Report is nil while there is none.
func (r *Registry) Report(ctx context.Context, rel *Release) (*audit.Report, error) {
	return nil, errSoon
}
func (r *Registry) Card(ctx context.Context, rel *Release) ([]byte, error) { return nil, errSoon }

// Held says why a release cannot be installed (ErrPending, ErrBlocked, ErrGone), or nil.
func Held(s *Skill, rel *Release) error { return errSoon }

// OpenZip refuses a Held release to everyone. rel.ZipSHA256 and ZipSize describe it. It counts nothing.
func (r *Registry) OpenZip(ctx context.Context, s *Skill, rel *Release) (io.ReadSeekCloser, error) {
	return nil, errSoon
}

// FS gives a release's files; those of a Held release only to its owners and admins.
func (r *Registry) FS(ctx context.Context, c Caller, s *Skill, rel *Release) (fs.FS, error) {
	return nil, errSoon
}
func (r *Registry) Manages(ctx context.Context, c Caller, s *Skill) (bool, error) {
	return false, errSoon
}

// The protocol's answers. site is the registry's address, with no final slash. None sets LookAlikes.
func (r *Registry) Detail(ctx context.Context, ref hub.Ref) (*hub.Detail, error) { return nil, errSoon }
func (r *Registry) Moderation(ctx context.Context, ref hub.Ref) (*hub.Moderation, error) {
	return nil, errSoon
}
func (r *Registry) Resolve(ctx context.Context, ref hub.Ref, fingerprint string) (*hub.Resolution, error) {
	return nil, errSoon
}
func (r *Registry) Verdict(ctx context.Context, site string, q hub.VerdictQuery) (*hub.Verdict, error) {
	return nil, errSoon
}
func (r *Registry) Verify(ctx context.Context, site string, ref hub.Ref, sel hub.Selector) (*hub.Verification, error) {
	return nil, errSoon
}
func Security(rel *Release) hub.Security { return hub.Security{} }

// PagePath is /OWNER/skills/SLUG; AuditPath adds /security-audit?version=V.
func PagePath(ref hub.Ref) string                  { return "" }
func AuditPath(ref hub.Ref, version string) string { return "" }

// CountDownload only touches memory.
func (r *Registry) CountDownload(skillID int64)                                   {}
func (r *Registry) CountInstall(ctx context.Context, c Caller, ref hub.Ref) error { return errSoon }

// SetStar reports whether anything changed.
func (r *Registry) SetStar(ctx context.Context, c Caller, ref hub.Ref, starred bool) (changed bool, _ error) {
	return false, errSoon
}
func (r *Registry) Starred(ctx context.Context, c Caller, s *Skill) (bool, error) {
	return false, errSoon
}

// SetDeleted deletes or restores a skill; SetVersionDeleted one release.
func (r *Registry) SetDeleted(ctx context.Context, c Caller, ref hub.Ref, deleted bool, reason string) error {
	return errSoon
}
func (r *Registry) SetVersionDeleted(ctx context.Context, c Caller, ref hub.Ref, version string, deleted bool) error {
	return errSoon
}
func (r *Registry) SetTag(ctx context.Context, c Caller, ref hub.Ref, tag, version string) error {
	return errSoon
}
func (r *Registry) Rename(ctx context.Context, c Caller, ref hub.Ref, slug string) error {
	return errSoon
}
func (r *Registry) Merge(ctx context.Context, c Caller, ref, into hub.Ref) error { return errSoon }

// Moderate blocks or clears a release, or lifts a ruling. Admins only; a reason is needed.
func (r *Registry) Moderate(ctx context.Context, c Caller, ref hub.Ref, version string, ruling Ruling, reason string) error {
	return errSoon
}

// Events is for owners and admins, newest first.
func (r *Registry) Events(ctx context.Context, c Caller, ref hub.Ref) ([]Event, error) {
	return nil, errSoon
}

// StartScan (version "" is the newest release) and Scan are for owners and admins. Scan.Report is {"staticAnalysis": audit.Report, "clawscan": ...}.
func (r *Registry) StartScan(ctx context.Context, c Caller, ref hub.Ref, version string, update bool) (*hub.Scan, error) {
	return nil, errSoon
}
func (r *Registry) Scan(ctx context.Context, c Caller, id string) (*hub.Scan, error) {
	return nil, errSoon
}
