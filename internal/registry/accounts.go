package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/registry/db"
	"github.com/knack-skills/knack/internal/text"
)

// reservedHandles would hide a page, since an owner's is /HANDLE, or pose as the [Operator].
const reservedHandles = "api assets cli device healthz login logout metrics operator readyz search settings signin signout skills static tokens favicon.ico robots.txt"

// cleanHandle reads a handle as people type it.
func cleanHandle(handle string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(handle), "@"))
}

// EnsureUser makes a person's account unless it exists. It is for admins.
func (r *Registry) EnsureUser(ctx context.Context, c Caller, handle string) (*Account, error) {
	return r.ensureAccount(ctx, c, handle, false)
}

// EnsureOrg makes an organisation unless it exists. It is for admins.
func (r *Registry) EnsureOrg(ctx context.Context, c Caller, handle string) (*Account, error) {
	return r.ensureAccount(ctx, c, handle, true)
}

func (r *Registry) ensureAccount(ctx context.Context, c Caller, handle string, org bool) (a *Account, err error) {
	if err := c.need(ScopeAdmin); err != nil {
		return nil, err
	}
	switch handle = cleanHandle(handle); {
	case !hub.ValidHandle(handle):
		return nil, refuse(ErrInvalid, "%.60q is not a handle; use up to 40 letters and digits, with . _ or - between them", handle)
	case slices.Contains(strings.Fields(reservedHandles), handle):
		return nil, refuse(ErrInvalid, "the handle %q is reserved; choose another", handle)
	}
	err = r.change(ctx, func(tx *db.Tx) error {
		if err := tx.AddAccount(ctx, handle, org, r.now()); err != nil {
			return err
		}
		a, err = findAccountOfKind(ctx, tx.Conn, handle, org)
		return err
	})
	return a, err
}

// Account finds a person or an organisation.
func (r *Registry) Account(ctx context.Context, handle string) (*Account, error) {
	return findAccount(ctx, r.db.Conn, handle)
}

func findAccount(ctx context.Context, conn db.Conn, handle string) (*Account, error) {
	a, err := conn.Account(ctx, cleanHandle(handle))
	if err != nil {
		return nil, ifNoRow(err, ErrNotFound, "there is no account %.60q", handle)
	}
	return &a, nil
}

func findAccountOfKind(ctx context.Context, conn db.Conn, handle string, org bool) (*Account, error) {
	a, err := findAccount(ctx, conn, handle)
	switch {
	case err != nil || a.Org == org:
		return a, err
	case a.Org:
		return nil, refuse(ErrConflict, "@%s is an organisation; name a person", a.Handle)
	}
	return nil, refuse(ErrConflict, "@%s is a person; name an organisation", a.Handle)
}

// Accounts lists every account. It is for admins.
func (r *Registry) Accounts(ctx context.Context, c Caller) ([]Account, error) {
	if err := c.need(ScopeAdmin); err != nil {
		return nil, err
	}
	return r.db.Accounts(ctx)
}

// AccountChange sets the fields that are not nil.
type AccountChange struct {
	DisplayName     *string
	Admin, Verified *bool
}

// UpdateAccount changes an account. It is for admins.
func (r *Registry) UpdateAccount(ctx context.Context, c Caller, handle string, change AccountChange) error {
	if err := c.need(ScopeAdmin); err != nil {
		return err
	}
	return r.change(ctx, func(tx *db.Tx) error {
		a, err := findAccount(ctx, tx.Conn, handle)
		if err != nil {
			return err
		}
		if change.DisplayName != nil {
			a.DisplayName = text.Line(*change.DisplayName)
		}
		if change.Admin != nil {
			a.Admin = *change.Admin
		}
		if change.Verified != nil {
			a.Verified = *change.Verified
		}
		if a.Org && a.Admin {
			return refuse(ErrInvalid, "@%s is an organisation; only a person can be an admin", a.Handle)
		}
		if err := checkLength("display name", a.DisplayName, maxName); err != nil {
			return err
		}
		return tx.SaveAccount(ctx, a)
	})
}

// SetMember adds a person to an organisation, or removes them. It is for admins.
func (r *Registry) SetMember(ctx context.Context, c Caller, org, handle string, member bool) error {
	if err := c.need(ScopeAdmin); err != nil {
		return err
	}
	return r.change(ctx, func(tx *db.Tx) error {
		group, err := findAccountOfKind(ctx, tx.Conn, org, true)
		if err != nil {
			return err
		}
		person, err := findAccountOfKind(ctx, tx.Conn, handle, false)
		if err != nil {
			return err
		}
		return tx.SetMember(ctx, person.ID, group.ID, member)
	})
}

// Members lists an organisation's members.
func (r *Registry) Members(ctx context.Context, org string) ([]Account, error) {
	group, err := findAccountOfKind(ctx, r.db.Conn, org, true)
	if err != nil {
		return nil, err
	}
	return r.db.Members(ctx, group.ID)
}
