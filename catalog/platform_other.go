//go:build !unix

package catalog

import (
	"io/fs"
	"os"
)

const openNoWait = 0

func hardLinks(fs.FileInfo) uint64 { return 1 }

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
