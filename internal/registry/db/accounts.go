package db

import (
	"context"

	"github.com/knack-skills/knack/hub"
)

const selectAccounts = `SELECT a.id, a.handle, a.display_name, a.org, a.admin, a.verified, a.created_at FROM accounts a `

func accountFields(a *Account) []any {
	return []any{&a.ID, &a.Handle, &a.DisplayName, &a.Org, &a.Admin, &a.Verified, &a.CreatedAt}
}

// Account finds an account by its handle.
func (c Conn) Account(ctx context.Context, handle string) (Account, error) {
	return one(ctx, c, accountFields, selectAccounts+`WHERE handle = $1`, handle)
}

// Accounts lists every account by handle.
func (c Conn) Accounts(ctx context.Context) ([]Account, error) {
	return all(ctx, c, accountFields, selectAccounts+`ORDER BY handle`)
}

// AddAccount does nothing if the handle is taken.
func (tx *Tx) AddAccount(ctx context.Context, handle string, org bool, now hub.Millis) error {
	return tx.exec(ctx, `INSERT INTO accounts (handle, org, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, handle, org, now)
}

// SaveAccount writes the fields that can change.
func (tx *Tx) SaveAccount(ctx context.Context, a *Account) error {
	if err := tx.touchAll(ctx); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE accounts SET display_name = $2, admin = $3, verified = $4 WHERE id = $1`, a.ID, a.DisplayName, a.Admin, a.Verified)
}

// Members lists an organisation's members by handle.
func (c Conn) Members(ctx context.Context, orgID int64) ([]Account, error) {
	return all(ctx, c, accountFields, selectAccounts+`JOIN members m ON m.account_id = a.id WHERE m.org_id = $1 ORDER BY handle`, orgID)
}

// IsMember reports whether an account belongs to an organisation.
func (c Conn) IsMember(ctx context.Context, accountID, orgID int64) (bool, error) {
	return one(ctx, c, column[bool], `SELECT EXISTS (SELECT 1 FROM members WHERE account_id = $1 AND org_id = $2)`, accountID, orgID)
}

// SetMember adds or removes a member.
func (tx *Tx) SetMember(ctx context.Context, accountID, orgID int64, member bool) error {
	if member {
		return tx.exec(ctx, `INSERT INTO members VALUES ($1, $2) ON CONFLICT DO NOTHING`, accountID, orgID)
	}
	return tx.exec(ctx, `DELETE FROM members WHERE account_id = $1 AND org_id = $2`, accountID, orgID)
}
