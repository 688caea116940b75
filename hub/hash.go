package hub

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/knack-skills/knack/internal/text"
)

// File describes one file of a release.
type File struct {
	Path        string `json:"path"` // with slashes, from the skill's folder
	Size        int64  `json:"size"`
	SHA256      string `json:"sha256"` // lower-case hex
	ContentType string `json:"contentType,omitempty"`
	Executable  bool   `json:"executable,omitempty"` // knack's: ClawHub's zips have no modes
}

// NewFile describes a file that holds data.
func NewFile(path string, data []byte) File {
	return File{Path: path, Size: int64(len(data)), SHA256: hexHash(data)}
}

// Fingerprint identifies a release by its files, given in any order. It is
// what [Client.Resolve] looks up. The caller leaves out what is not published.
func Fingerprint(files []File) string {
	return hashLines(files, func(f File) string { return f.Path + ":" + f.SHA256 })
}

// ContentHash identifies the folder of a GitHub-backed skill by all its
// files, given in any order. Compare it with [GitHubSource.ContentHash].
func ContentHash(files []File) string {
	return hashLines(files, func(f File) string {
		return f.Path + "\x00" + strconv.FormatInt(f.Size, 10) + "\x00" + strings.ToLower(f.SHA256)
	})
}

func hashLines(files []File, line func(File) string) string {
	files = slices.Clone(files)
	text.Sort(files, func(f File) string { return f.Path })
	lines := make([]string, len(files))
	for i, f := range files {
		lines[i] = line(f)
	}
	return hexHash([]byte(strings.Join(lines, "\n")))
}

func hexHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
