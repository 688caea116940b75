package skill

import (
	"errors"
	"strings"
)

const (
	// FileName is the skill file's name, in the only spelling that OpenClaw reads.
	FileName = "SKILL.md"
	// ManifestName is the file that describes a tool skill.
	ManifestName = "manifest.json"
	// MaxFileBytes is the size of the largest skill file or manifest that is read.
	MaxFileBytes = 8 << 20
)

// ErrNoSkill reports a folder that holds neither a skill file nor a tool skill's manifest.
var ErrNoSkill = errors.New("no " + FileName + " in this folder")

// A Skill is what a skill's frontmatter and manifest say. It does not hold the body.
type Skill struct {
	Name        string
	Description string
	Version     string
	Emoji       string
	Homepage    string

	// File is the skill file as it is spelled on disk, or [ManifestName] for a
	// tool skill that has no skill file.
	File string
	// Size is the length of File in bytes.
	Size int64
	// Sum is a fast, non-cryptographic hash of File and the manifest, for noticing change.
	Sum uint64

	// UserInvocable says whether the skill is offered as a slash command.
	UserInvocable bool
	// DisableModelInvocation keeps the skill out of the model's catalog.
	DisableModelInvocation bool
	// DispatchTool is the tool that the slash command calls in place of the model, if any.
	DispatchTool string

	// Key is the skill's own choice of key in skills.entries, or "" if it made none.
	Key string
	// PrimaryEnv is the variable that receives the entry's apiKey.
	PrimaryEnv string
	// Always lifts Requires. It does not lift OS.
	Always bool
	// Sandbox says that the skill asks to run confined, in its frontmatter or its manifest.
	Sandbox bool
	// OS lists the platforms that the skill runs on, as linux, darwin or win32.
	// Unknown names are kept. Empty means all.
	OS []string
	// Requires includes the variables of a tool skill's manifest.
	Requires Requirements
	// GatesUnreadable says that the skill states a condition that could not be
	// read. Such a skill must not be offered.
	GatesUnreadable bool

	// Install holds the valid installers. Each invalid one has a diagnostic.
	Install []InstallSpec
	// Manifest is nil unless this is a tool skill.
	Manifest *Manifest
	// Diagnostics says what was repaired, and where OpenClaw reads the file differently.
	Diagnostics []Diagnostic
}

// Requirements are the conditions that a machine must meet for a skill to be offered.
type Requirements struct {
	Bins    []string // programs that must all be on PATH
	AnyBins []string // programs of which one must be on PATH
	Env     []string // variables that must be set
	Config  []string // dotted config paths that must be truthy
}

// IsFileName reports whether name is [FileName] in any letter case.
func IsFileName(name string) bool {
	return len(name) == len(FileName) && strings.EqualFold(name, FileName)
}
