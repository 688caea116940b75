package config

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/knack-skills/knack/internal/json5"
)

// maxWarnings keeps a file that is wrong throughout from flooding the output.
const maxWarnings = 100

// Warning is a fault that did not stop the load.
type Warning struct {
	Code    string
	Path    string // of the file
	Line    int    // 0 when it concerns the whole file
	Message string
	Fix     string
}

func (c *Config) warn(at site, code, message, fix string) {
	if len(c.Warnings) < maxWarnings {
		line, _ := json5.Position(at.file.text, at.Start)
		c.Warnings = append(c.Warnings, Warning{Code: code, Path: at.file.path, Line: line, Message: message, Fix: fix})
	}
}

// warnOfSlips looks for misspellings of the keys that decide which skills an
// agent gets. Ignored like other unknown keys, they would fail open in silence.
func (c *Config) warnOfSlips() {
	check := func(path keyPath, known ...string) {
		object := c.root.at(path)
		if object == nil {
			return
		}
		for _, key := range object.keys {
			if meant := nearest(key, known); meant != "" && meant != key {
				c.warn(object.members[key].site, "misspelled-setting",
					path.with(key).String()+" is not a setting, and OpenClaw refuses the file", "rename it to "+meant)
			}
		}
	}
	check(nil, "skills", "agents")
	check(keyPath{"skills"}, "allowBundled", "entries", "load", "limits")
	check(keyPath{"skills", "load"}, "extraDirs", "allowSymlinkTargets")
	for _, entry := range c.root.children(keyPath{"skills", "entries"}) {
		check(entry, "enabled", "apiKey", "env")
	}
	check(keyPath{"agents"}, "defaults", "entries")
	for _, agent := range append(c.root.agentPaths(), keyPath{"agents", "defaults"}) {
		check(agent, "skills", "workspace")
	}
}

// nearest returns the known key that key is, or is a likely slip for, or "".
func nearest(key string, known []string) string {
	if slices.Contains(known, key) {
		return key
	}
	const mostSlips = 2
	best, limit := "", min(len(key)/3, mostSlips)
	for _, candidate := range known {
		if len(key) > len(candidate)+limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(candidate)); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}
