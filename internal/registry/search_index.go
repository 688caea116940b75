package registry

import (
	"context"

	"github.com/knack-skills/knack/internal/registry/db"
)

// index brings the search index in line with a skill, inside the transaction that changed
// its name, its owner, its latest release or whether it is listed. A skill that is not
// s.Listed must leave the index, and has no body. body is the skill file past its frontmatter.
func (r *Registry) index(ctx context.Context, tx *db.Tx, s *Skill, body string) error {
	return nil
}
