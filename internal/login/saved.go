package login

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/statefile"
	"github.com/knack-skills/knack/internal/text"
)

const formatVersion = 1

// saved is the content of logins.json.
type saved struct {
	Version    int              `json:"version"`
	Default    string           `json:"default,omitempty"`
	Registries map[string]entry `json:"registries"`
}

type entry struct {
	Token string `json:"token"`
}

func savedPath(paths config.Paths) string { return filepath.Join(paths.Data, "logins.json") }

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if data, err = text.Decode(data); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func readSaved(path string) (saved, error) {
	var s saved
	if _, err := statefile.Read(path, formatVersion, &s, "repair it, or delete it and run `knack login` again"); err != nil {
		return s, err
	}
	if s.Registries == nil {
		s.Registries = map[string]entry{}
	}
	return s, nil
}

// Save keeps a token for a registry, spelt as [Logins.Client] spells it.
// That becomes the default registry if asked, or if the user is not signed in
// to the present one. [Open] again to see the change.
func (l *Logins) Save(ctx context.Context, registry, token string, asDefault bool) error {
	return l.edit(ctx, func(s *saved) {
		present := cmp.Or(s.Default, l.clawhub.Registry)
		if asDefault || !l.signedIn(*s, present) {
			s.Default = registry
		}
		s.Registries[registry] = entry{token}
	})
}

// signedIn reports whether knack or clawhub has saved a token for a registry.
func (l *Logins) signedIn(s saved, registry string) bool {
	return s.Registries[registry].Token != "" || l.clawhub.Registry == registry && l.clawhub.Token != ""
}

// Forget removes knack's own token for a registry, and reports whether there
// was one. The default stays: a private name must not start to mean a
// stranger's skill on the public registry.
func (l *Logins) Forget(ctx context.Context, registry string) (bool, error) {
	if _, ok := l.saved.Registries[registry]; !ok {
		return false, nil
	}
	return true, l.edit(ctx, func(s *saved) { delete(s.Registries, registry) })
}

// edit changes the file under a lock, so that logins made at once all survive.
func (l *Logins) edit(ctx context.Context, change func(*saved)) error {
	unlock, err := statefile.Lock(ctx, l.path)
	if err != nil {
		return err
	}
	defer unlock()

	s, err := readSaved(l.path)
	if err != nil {
		return err
	}
	s.Version = formatVersion
	change(&s)
	return statefile.Write(l.path, s)
}
