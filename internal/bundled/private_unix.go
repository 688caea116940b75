//go:build unix

package bundled

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// isPrivate reports whether dir is a real folder that no other user can enter or swap for another.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 || owner(info) != os.Geteuid() {
		return false
	}
	parent, err := os.Stat(filepath.Dir(dir))
	if err != nil || owner(parent) != 0 && owner(parent) != os.Geteuid() {
		return false
	}
	return parent.Mode()&0o022 == 0 || parent.Mode()&fs.ModeSticky != 0
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
