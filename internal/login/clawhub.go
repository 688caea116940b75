package login

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/knack-skills/knack/hub"
)

// readClawHub returns the login that the clawhub program saved. As for that
// program, a file that cannot be read is no login.
func readClawHub(home string, getenv func(string) string) Credential {
	for _, path := range clawHubPaths(runtime.GOOS, home, getenv) {
		var file struct{ Registry, Token string }
		err := readJSON(path, &file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if registry, badAddress := hub.ParseRegistry(file.Registry); err == nil && badAddress == nil {
			return Credential{registry, strings.TrimSpace(file.Token), ClawHub, path}
		}
		break
	}
	return Credential{}
}

func clawHubPaths(goos, home string, getenv func(string) string) []string {
	if _, path := firstSet(getenv, "CLAWHUB_CONFIG_PATH", "CLAWDHUB_CONFIG_PATH"); path != "" {
		return []string{path}
	}
	dir := getenv("XDG_CONFIG_HOME")
	switch goos {
	case "darwin":
		dir = filepath.Join(home, "Library", "Application Support")
	case "windows":
		dir = cmp.Or(dir, getenv("APPDATA"))
	}
	dir = cmp.Or(dir, filepath.Join(home, ".config"))
	return []string{filepath.Join(dir, "clawhub", "config.json"), filepath.Join(dir, "clawdhub", "config.json")}
}
