package approval

import (
	"path/filepath"

	"github.com/knack-skills/knack/internal/journal"
)

// log records a change that was saved. It leaves out the command, which could hold a key.
func (s *Store) log(err error, message, id string, about Subject, attrs ...any) {
	if err == nil {
		journal.In(filepath.Dir(s.path)).With("id", id, "agent", about.Agent, "skill", about.Skill).Info(message, attrs...)
	}
}
