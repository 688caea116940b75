package db

import (
	"context"

	"github.com/knack-skills/knack/hub"
)

const selectTokens = `SELECT t.id, t.account_id, a.handle, COALESCE(t.parent_id, ''), COALESCE(t.issuer_id, ''),
	t.label, t.scope, t.created_at, t.expires_at
	FROM tokens t JOIN accounts a ON a.id = t.account_id `

func tokenFields(t *Token) []any {
	return []any{&t.ID, &t.AccountID, &t.Handle, &t.ParentID, &t.IssuerID, &t.Label, &t.Scope, &t.CreatedAt, &t.ExpiresAt}
}

// Token finds a token or a session by its ID.
func (c Conn) Token(ctx context.Context, id string) (Token, error) {
	return one(ctx, c, tokenFields, selectTokens+`WHERE t.id = $1`, id)
}

// TokenByHash finds a token or a session by the hash of its secret.
func (c Conn) TokenByHash(ctx context.Context, hash string) (Token, error) {
	return one(ctx, c, tokenFields, selectTokens+`WHERE t.hash = $1`, hash)
}

// Tokens lists an account's tokens, or everyone's for the handle "". It leaves out sessions.
func (c Conn) Tokens(ctx context.Context, handle string) ([]Token, error) {
	return all(ctx, c, tokenFields, selectTokens+`WHERE t.parent_id IS NULL AND $1 IN ('', a.handle) ORDER BY a.handle, t.created_at, t.id`, handle)
}

// AddToken stores a token or a session.
func (tx *Tx) AddToken(ctx context.Context, t *Token, hash string) error {
	return tx.exec(ctx, `INSERT INTO tokens (id, hash, account_id, parent_id, issuer_id, label, scope, created_at, expires_at)
		VALUES ($1, $2, $3, NULLIF($4, ''), NULLIF($5, ''), $6, $7, $8, $9)`,
		t.ID, hash, t.AccountID, t.ParentID, t.IssuerID, t.Label, t.Scope, t.CreatedAt, t.ExpiresAt)
}

// DeleteToken removes a token with its sessions, the logins that it approved and the tokens that it issued.
func (tx *Tx) DeleteToken(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM tokens WHERE id = $1`, id)
}

// DeleteSession removes the session whose secret has the hash.
func (tx *Tx) DeleteSession(ctx context.Context, hash string) error {
	return tx.exec(ctx, `DELETE FROM tokens WHERE hash = $1 AND parent_id IS NOT NULL`, hash)
}

const selectDevices = `SELECT user_code, label, scope, denied, COALESCE(approved_by, ''), expires_at FROM devices `

func deviceFields(d *Device) []any {
	return []any{&d.UserCode, &d.Label, &d.Scope, &d.Denied, &d.ApprovedBy, &d.ExpiresAt}
}

// Device finds a login by the code that the person types.
func (c Conn) Device(ctx context.Context, userCode string) (Device, error) {
	return one(ctx, c, deviceFields, selectDevices+`WHERE user_code = $1`, userCode)
}

// DeviceByHash finds a login by the hash of the client's secret.
func (c Conn) DeviceByHash(ctx context.Context, hash string) (Device, error) {
	return one(ctx, c, deviceFields, selectDevices+`WHERE hash = $1`, hash)
}

// AddDevice stores a new login.
func (tx *Tx) AddDevice(ctx context.Context, d *Device, hash string) error {
	return tx.exec(ctx, `INSERT INTO devices (hash, user_code, label, scope, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		hash, d.UserCode, d.Label, d.Scope, d.ExpiresAt)
}

// SaveDevice writes the decision about a login.
func (tx *Tx) SaveDevice(ctx context.Context, d *Device) error {
	return tx.exec(ctx, `UPDATE devices SET denied = $2, approved_by = NULLIF($3, '') WHERE user_code = $1`, d.UserCode, d.Denied, d.ApprovedBy)
}

// DeleteDevice removes a login, and reports whether it was still there.
func (tx *Tx) DeleteDevice(ctx context.Context, hash string) (bool, error) {
	return tx.changed(ctx, `DELETE FROM devices WHERE hash = $1`, hash)
}

// Ticket finds a ticket by the hash of its secret.
func (c Conn) Ticket(ctx context.Context, hash string) (Ticket, error) {
	return one(ctx, c, func(t *Ticket) []any { return []any{&t.AccountID, &t.SHA256, &t.Size, &t.ExpiresAt} },
		`SELECT account_id, sha256, size, expires_at FROM tickets WHERE hash = $1`, hash)
}

// AddTicket stores a new ticket.
func (tx *Tx) AddTicket(ctx context.Context, t *Ticket, hash string) error {
	return tx.exec(ctx, `INSERT INTO tickets (hash, account_id, sha256, size, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		hash, t.AccountID, t.SHA256, t.Size, t.ExpiresAt)
}

// MarkUploaded records that a ticket's file is stored.
func (tx *Tx) MarkUploaded(ctx context.Context, hash string) error {
	return tx.exec(ctx, `UPDATE tickets SET uploaded = TRUE WHERE hash = $1`, hash)
}

// Uploaded reports whether an account has uploaded a file on a ticket that is still good.
func (c Conn) Uploaded(ctx context.Context, accountID int64, f hub.File, now hub.Millis) (bool, error) {
	return one(ctx, c, column[bool], `SELECT EXISTS (SELECT 1 FROM tickets
		WHERE account_id = $1 AND sha256 = $2 AND size = $3 AND uploaded AND expires_at > $4)`, accountID, f.SHA256, f.Size, now)
}

// DeleteExpired removes the sessions, logins and tickets whose time is up.
func (tx *Tx) DeleteExpired(ctx context.Context, now hub.Millis) error {
	for _, query := range []string{
		`DELETE FROM tokens WHERE parent_id IS NOT NULL AND expires_at <= $1`,
		`DELETE FROM devices WHERE expires_at <= $1`,
		`DELETE FROM tickets WHERE expires_at <= $1`,
	} {
		if err := tx.exec(ctx, query, now); err != nil {
			return err
		}
	}
	return nil
}
