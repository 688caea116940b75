package run

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/knack-skills/knack/internal/journal"
	"github.com/knack-skills/knack/internal/run/approval"
)

// logged calls run and records how it ended. A key may be in any argument, so it
// leaves out whatever can quote one: an error's text, a denial's target, and the
// name of a program that never started.
func (j *job) logged(ctx context.Context, run func(context.Context) error) error {
	started := time.Now()
	err := run(ctx)
	j.mu.Lock()
	result, snap := j.result, j.runner.snap
	j.mu.Unlock()

	log := journal.Open(snap.Config.Paths).With("agent", snap.Agent.ID, "byModel", j.ByModel)
	if j.Skill != nil {
		log = log.With("skill", j.Skill.Name)
	}
	if err != nil {
		log.Warn("run failed", "cause", causeOf(err))
		return err
	}
	program := "shell"
	if len(j.Argv) > 0 {
		program = filepath.Base(j.Argv[0])
	}
	if code := result.ExitCode; code == exitNotRunnable || code == exitNotFound {
		program = ""
	}
	log.Info("run done", "program", program, "exit", result.ExitCode, "sandbox", result.Tier,
		"denials", len(result.Denials), "ms", time.Since(started).Milliseconds())
	return nil
}

// A shell or a container gives these for a program that it could not start.
const exitNotRunnable, exitNotFound = 126, 127

func causeOf(err error) string {
	switch _, denied := errors.AsType[*approval.DeniedError](err); {
	case denied:
		return "not approved"
	case errors.Is(err, exec.ErrNotFound):
		return "program not found"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "could not start"
}
