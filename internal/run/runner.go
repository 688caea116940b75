package run

import (
	"context"
	"errors"

	"github.com/knack-skills/knack/catalog"
)

// A Runner runs commands for one agent. It is safe for concurrent use.
type Runner struct{ snap *catalog.Snapshot }

// New returns a runner for the skills of snap. It reads nothing yet.
func New(snap *catalog.Snapshot) *Runner { return &Runner{snap} }

// Snapshot returns what the runner was made from.
func (r *Runner) Snapshot() *catalog.Snapshot { return r.snap }

// Run runs c and waits for it. A command that fails is a Result, not an error.
func (r *Runner) Run(ctx context.Context, c Command) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Status says how the commands of e run. With nil, those of no skill.
func (r *Runner) Status(e *catalog.Entry) Status { return Status{} }

// DataDir is the folder that only e writes. Its commands find it in $KNACK_SKILL_DATA.
func (r *Runner) DataDir(e *catalog.Entry) string { return "" }

// Mask hides every key that the runner knows in text.
func (r *Runner) Mask(text string) string { return text }

// Bounds are the files that a confined command may touch.
type Bounds struct{}

// Bounds returns the limits of a confined command of e, which may be nil.
func (r *Runner) Bounds(ctx context.Context, e *catalog.Entry) (*Bounds, error) {
	return nil, errors.ErrUnsupported
}

// CanRead reports whether the file at an absolute path may be read.
func (b *Bounds) CanRead(path string) bool { return false }

// CanWrite reports whether the file at an absolute path may be written or made.
func (b *Bounds) CanWrite(path string) bool { return false }
