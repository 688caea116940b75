package grant

import (
	"context"
	"errors"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
)

// A Store holds the grants of one state folder. Several processes may use it at once.
type Store struct{ cfg *config.Config }

// Open returns the grants kept under cfg's data folder. It reads nothing yet.
func Open(cfg *config.Config) *Store { return &Store{cfg} }

// For returns a skill's grant, and what else it seems to need. The first use fixes the grant.
func (s *Store) For(ctx context.Context, e *catalog.Entry) (Grant, []Offer, error) {
	return Grant{}, nil, errors.ErrUnsupported
}

// Peek is like For, but writes nothing.
func (s *Store) Peek(ctx context.Context, e *catalog.Entry) (Grant, []Offer, error) {
	return Grant{}, nil, errors.ErrUnsupported
}

// Widen adds to a skill's grant, for good. It adds nothing unless all of more passes [Store.Check].
func (s *Store) Widen(ctx context.Context, e *catalog.Entry, more Grant) error {
	return errors.ErrUnsupported
}

// Revoke takes items out of a skill's grant.
func (s *Store) Revoke(ctx context.Context, e *catalog.Entry, less Grant) error {
	return errors.ErrUnsupported
}

// Profile returns the hosts, variables and login folders that a common program needs.
// It takes a name or a path, such as a command's first word.
func (s *Store) Profile(program string) (Offer, bool) { return Offer{}, false }
