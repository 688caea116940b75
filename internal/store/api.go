package store

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/installpolicy"
	"github.com/knack-skills/knack/internal/lockfile"
	"github.com/knack-skills/knack/internal/source"
	"github.com/knack-skills/knack/skill"
)

// Options say which folder to open, and under which rules.
type Options struct {
	Root     string // a skills folder; knack.lock and .clawhub/lock.json lie in its parent
	Data     string // <state>/knack
	Policy   *installpolicy.Command
	Accepted []audit.Acceptance
	ReadOnly bool // no recovery, no writes; Stage uses the system's temporary folder
}

// OptionsFor reads the data folder, the install policy and the accepted findings of cfg.
func OptionsFor(cfg *config.Config, root string) (Options, error) { return Options{}, errTodo }

// A Store is one skills folder. It is safe for concurrent use, and needs no closing.
type Store struct{}

// Open finishes or undoes whatever a killed process left.
func Open(ctx context.Context, opts Options) (*Store, error) { return nil, errTodo }

// Root is the skills folder.
func (s *Store) Root() string { return "" }

// Dir is the folder of the skill called name.
func (s *Store) Dir(name string) string { return "" }

// LockPath is the path of knack.lock.
func (s *Store) LockPath() string { return "" }

// Lock reads knack.lock. A missing file is an empty one.
func (s *Store) Lock() (*lockfile.File, error) { return nil, errTodo }

// StageOptions name a skill.
type StageOptions struct {
	Name     string // the folder. If empty, the skill's own name picks it
	Fallback string // stands in for a skill that gives no name
	Rename   bool   // also write Name into the frontmatter and manifest (--as)
}

// Staged is a loaded and audited copy that waits for Commit.
type Staged struct {
	Name        string
	Skill       *skill.Skill
	Diagnostics []skill.Diagnostic // of skill.Validate; they stop nothing
	Audit       *audit.Report
	Files       []File
	Digest      string // as in Record and knack.lock
}

// Dir holds the staged files until Commit or Discard.
func (st *Staged) Dir() string { return "" }

// Discard removes the copy. It is harmless after Commit.
func (st *Staged) Discard() {}

// Stage copies, loads and audits a skill.
func (s *Store) Stage(ctx context.Context, fsys fs.FS, opts StageOptions) (*Staged, error) {
	return nil, errTodo
}

// An Action names a change in the history.
type Action string

// The actions. Install (the default) fails with ErrExists unless forced, and asks about no gain.
// Every other replaces a tracked, unedited skill. Only Update stops at a pin.
const (
	Install   Action = "install"
	Update    Action = "update"
	Sync      Action = "sync" // leaves knack.lock as it is
	Uninstall Action = "uninstall"
	Rollback  Action = "rollback"
	Fix       Action = "fix"
)

// CommitOptions describe one commit.
type CommitOptions struct {
	Origin  source.Origin // resolved; zero for none
	Action  Action
	Force   bool
	Confirm func(Concern) (bool, error) // nil says no. Called with no lock held
}

// A Result is a finished change.
type Result struct {
	Record   *Record // nil if the skill is now absent
	Previous *Record // nil if there was none
	Gained   audit.Capabilities
	Edits    []Change               // local edits that now are only in the history
	Carried  []string               // .env and .git, taken over from the old folder
	Policy   installpolicy.Response // zero without a policy
}

// Commit checks st and swaps it in. It consumes st, whatever the outcome.
func (s *Store) Commit(ctx context.Context, st *Staged, opts CommitOptions) (*Result, error) {
	return nil, errTodo
}

// A Pending is one skill of CommitAll, which fills in Result or Err.
type Pending struct {
	Staged  *Staged
	Options CommitOptions
	Result  *Result
	Err     error
}

// CommitAll commits many skills in one transaction, much faster than one by one. A refusal stops only its own skill.
func (s *Store) CommitAll(ctx context.Context, all []*Pending) {}

// Remove takes away a skill, tracked or not, and its lock entries. The history keeps it.
func (s *Store) Remove(ctx context.Context, name string) (*Result, error) { return nil, errTodo }

// Rollback restores the state before the change with this ID, or for 0 before the last.
func (s *Store) Rollback(ctx context.Context, name string, id int) (*Result, error) {
	return nil, errTodo
}

// Edit rewrites a few files in place. For any folder: Root is its parent, and name its base.
func (s *Store) Edit(ctx context.Context, name string, changes []skill.Change) error { return errTodo }

// Pin stops updates.
func (s *Store) Pin(ctx context.Context, name, reason string) error { return errTodo }

// Unpin allows them again.
func (s *Store) Unpin(ctx context.Context, name string) error { return errTodo }

// An Entry is one change, with the state before it.
type Entry struct {
	ID     int       `json:"id"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	From   string    `json:"from,omitempty"` // the version before, if it had one
	To     string    `json:"to,omitempty"`
	Absent bool      `json:"absent,omitempty"` // there was no folder before
	Edited bool      `json:"edited,omitempty"` // the state before holds the user's own work
}

// History lists a skill's changes, newest first. It outlives an uninstall.
func (s *Store) History(name string) ([]Entry, error) { return nil, errTodo }

// A Record says what was installed.
type Record struct {
	Name        string        `json:"name"` // the folder, relative to the root
	Dir         string        `json:"-"`
	Origin      source.Origin `json:"origin,omitzero"`
	Renamed     bool          `json:"renamed,omitempty"` // pass as StageOptions.Rename on update
	Installer   string        `json:"installer"`         // knack, openclaw or clawhub
	InstalledAt time.Time     `json:"installedAt"`
	Digest      string        `json:"digest,omitempty"` // empty, like Files and Audit, unless knack installed it
	Files       []File        `json:"files,omitempty"`
	Audit       *audit.Report `json:"audit,omitempty"`
	Pinned      bool          `json:"-"`
	PinReason   string        `json:"-"`
	Missing     bool          `json:"-"` // the folder is gone
}

// Installed lists the tracked skills by name, whoever installed them.
func (s *Store) Installed() ([]*Record, error) { return nil, errTodo }

// Record returns one of them, or ErrNotInstalled.
func (s *Store) Record(name string) (*Record, error) { return nil, errTodo }

// A File is a file, link or folder of a skill.
type File struct {
	Path   string      `json:"path"`
	Mode   fs.FileMode `json:"mode"`
	Size   int64       `json:"size,omitempty"`
	SHA256 string      `json:"sha256,omitempty"`
	Target string      `json:"target,omitempty"`
}

// A Change is one difference.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // added, removed, modified or mode
}

// Compare lists how two sets of files differ.
func Compare(before, after []File) []Change { return nil }

// Modified lists the user's edits. For another client's install, which has one hash for the whole
// folder, it names the files written since, or else ".".
func (s *Store) Modified(name string) ([]Change, error) { return nil, errTodo }

// Live lists a skill's files as they are now, without leftovers, .env, .git and installers' records,
// and gives their digest.
func (s *Store) Live(name string) (files []File, digest string, err error) { return nil, "", errTodo }

var errTodo = errors.New("store: not written yet")
