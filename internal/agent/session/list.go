package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/knack-skills/knack/config"
)

// A Summary is one session in a list.
type Summary struct {
	ID string `json:"session"`
	// Updated is when its last message was stored.
	Updated time.Time `json:"updated"`
}

// List returns an agent's sessions that have messages, latest first. It waits for
// no turn, and leaves out a session whose state cannot be read: [Open] says why.
func List(paths config.Paths, agent string) ([]Summary, error) {
	dir := agentDir(paths, agent)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	list := []Summary{}
	for _, entry := range entries {
		s := Session{dir: filepath.Join(dir, entry.Name())}
		var stored stateFile
		if info, err := os.Stat(s.transcriptPath()); err == nil && readVersioned(s.statePath(), &stored) == nil && stored.ID != "" {
			list = append(list, Summary{stored.ID, info.ModTime().UTC()})
		}
	}
	slices.SortFunc(list, func(a, b Summary) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return list, nil
}
