//go:build !unix

package bundled

import "os"

// isPrivate relies on Windows giving each user a temporary directory of their own.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}
