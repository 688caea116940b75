// Package blob stores contents under their SHA-256.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"
)

// Store holds blobs, which never change. It is safe for concurrent use, also by several processes.
type Store interface {
	// Put stores all of r. When it returns, the blob is durable. If reading fails, it stores
	// nothing and returns that error. Storing the same content again is harmless.
	Put(ctx context.Context, r io.Reader) (sum string, size int64, err error)
	// Open reads a blob. If there is none, the error is [io/fs.ErrNotExist].
	Open(ctx context.Context, sum string) (io.ReadSeekCloser, error)
}

// ValidSum reports whether s is a SHA-256 in lower-case hex.
func ValidSum(s string) bool {
	return len(s) == hex.EncodedLen(sha256.Size) && strings.Trim(s, "0123456789abcdef") == ""
}
