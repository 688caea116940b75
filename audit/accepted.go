package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/text"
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
	path := filepath.Join(dir, acceptedName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file acceptedFile
	if data, err = text.Decode(data); err == nil {
		err = json.Unmarshal(data, &file)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w; repair or remove it", path, err)
	case file.Version != acceptedVersion:
		return nil, fmt.Errorf("%s has version %d, and this knack reads version %d", path, file.Version, acceptedVersion)
	}
	return file.Accepted, nil
}

// SaveAccepted adds to the acceptances recorded in dir. Several processes may call it at once.
func SaveAccepted(dir string, added ...Acceptance) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, acceptedName)
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	all, err := LoadAccepted(dir)
	if err != nil {
		return err
	}
	for _, a := range added {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	data, err := json.MarshalIndent(acceptedFile{acceptedVersion, all}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'), 0o600)
}
