package audit

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/knack-skills/knack/internal/statefile"
)

const (
	acceptedName    = "audit-accepted.json"
	acceptedVersion = 1
)

type acceptedFile struct {
	Version  int          `json:"version"`
	Accepted []Acceptance `json:"accepted"`
}

// LoadAccepted returns the acceptances recorded in dir, which is knack's data folder.
func LoadAccepted(dir string) ([]Acceptance, error) {
	var file acceptedFile
	_, err := statefile.Read(filepath.Join(dir, acceptedName), acceptedVersion, &file, "repair or remove it")
	return file.Accepted, err
}

// SaveAccepted adds to the acceptances recorded in dir. Several processes may call it at once.
func SaveAccepted(dir string, added ...Acceptance) error {
	path := filepath.Join(dir, acceptedName)
	unlock, err := statefile.Lock(context.Background(), path)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := LoadAccepted(dir)
	if err != nil {
		return err
	}
	for _, a := range added {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return statefile.Write(path, acceptedFile{acceptedVersion, all})
}
