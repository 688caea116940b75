package grant

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/internal/parallel"
	"github.com/knack-skills/knack/internal/store"
)

// writers is how many records are written at once. Each mostly waits for the disk.
const writers = 8

// Installed fixes the grant of each skill that the store committed, and returns by index what its
// new version asks for and did not get.
//
// A new skill, or another publisher's, gets a first grant. A new version keeps its grant, loses
// what it no longer needs, and gains only what the user accepted as a [store.CapabilityGain].
func (s *Store) Installed(ctx context.Context, committed []*store.Pending) (withheld []Grant, err error) {
	withheld, errs := make([]Grant, len(committed)), make([]error, len(committed))
	err = s.locked(ctx, func() error {
		parallel.Limit(writers, len(committed), func(i int) {
			if committed[i].Err == nil {
				withheld[i], errs[i] = s.installed(committed[i])
			}
		})
		return errors.Join(errs...)
	})
	return withheld, err
}

func (s *Store) installed(p *store.Pending) (withheld Grant, err error) {
	now, before := p.Result.Record, p.Result.Previous
	if now == nil {
		return Grant{}, nil
	}
	r, err := s.load(now.Dir)
	if err != nil {
		return Grant{}, err
	}
	n := s.needsOf(p.Staged.Skill, p.Staged.Audit.Capabilities)
	sameSkill := r != nil && before != nil && r.Origin == originOf(before) &&
		(p.Options.Action == store.Update || r.Origin == originOf(now)) // an update may learn the owner
	if !sameSkill {
		return Grant{}, s.save(newRecord(now.Dir, now, n))
	}
	var accepted Grant
	if p.Options.Action != store.Install { // which asks about no gain
		accepted = s.grantable(Grant{Hosts: names(p.Result.Gained.Hosts), Env: names(p.Result.Gained.Env)})
	}
	r.belongTo(now)
	r.follow(n, accepted)
	return n.given.Beyond(r.Grant).without(r.Revoked), s.save(r)
}

func names(list []audit.Capability) []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return names
}

// Forget drops the grant of the skill that was in dir.
func (s *Store) Forget(dir string) error {
	if err := os.Remove(s.file(folderOf(dir))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
