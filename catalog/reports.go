package catalog

import (
	"io/fs"
	"slices"

	"github.com/knack-skills/knack/internal/hublock"
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// The types here marshal to the JSON of OpenClaw's `skills list`, `info` and
// `check`, with some fields added. Their text holds no control characters.

// A Listing is the report of `skills list`.
type Listing struct {
	WorkspaceDir     string             `json:"workspaceDir"`
	ManagedSkillsDir string             `json:"managedSkillsDir"`
	Skills           []Item             `json:"skills"`
	Diagnostics      []skill.Diagnostic `json:"diagnostics"`
}

// An Item is one skill in a Listing.
type Item struct {
	Name                 string     `json:"name"`
	Description          string     `json:"description"`
	Emoji                string     `json:"emoji,omitempty"`
	Eligible             bool       `json:"eligible"`
	Disabled             bool       `json:"disabled"`
	BlockedByAllowlist   bool       `json:"blockedByAllowlist"`
	BlockedByAgentFilter bool       `json:"blockedByAgentFilter"`
	ModelVisible         bool       `json:"modelVisible"`
	UserInvocable        bool       `json:"userInvocable"`
	CommandVisible       bool       `json:"commandVisible"`
	Source               Source     `json:"source"`
	Bundled              bool       `json:"bundled"`
	PrimaryEnv           string     `json:"primaryEnv,omitempty"`
	Homepage             string     `json:"homepage,omitempty"`
	Missing              Conditions `json:"missing"`
	// Node names the machine that the skill's commands run on, if not this one.
	Node string `json:"node,omitempty"`
}

// Conditions lists gates by kind.
type Conditions struct {
	Bins    []string `json:"bins"`
	AnyBins []string `json:"anyBins"`
	Env     []string `json:"env"`
	Config  []string `json:"config"`
	OS      []string `json:"os"`
}

func conditions(gates []Gate, keep func(Gate) bool) Conditions {
	c := Conditions{[]string{}, []string{}, []string{}, []string{}, []string{}}
	for _, g := range gates {
		if !keep(g) {
			continue
		}
		switch wants := cleaned(g.Wants); g.Kind {
		case GateBin:
			c.Bins = append(c.Bins, wants...)
		case GateAnyBins:
			c.AnyBins = wants
		case GateEnv:
			c.Env = append(c.Env, wants...)
		case GateConfig:
			c.Config = append(c.Config, wants...)
		case GateOS:
			c.OS = wants
		}
	}
	return c
}

func cleaned(values []string) []string {
	clean := make([]string, len(values))
	for i, v := range values {
		clean[i] = text.Clean(v)
	}
	return clean
}

func cleanedDiagnostics(diagnostics []skill.Diagnostic) []skill.Diagnostic {
	clean := make([]skill.Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		d.Skill, d.Message, d.Fix = text.Clean(d.Skill), text.Clean(d.Message), text.Clean(d.Fix)
		clean[i] = d
	}
	return clean
}

func (e *Entry) item() Item {
	return Item{
		Name: text.Clean(e.Name), Description: text.Clean(e.Description), Emoji: text.Clean(e.Emoji),
		Eligible: e.Eligible, Disabled: e.Disabled, BlockedByAllowlist: e.Blocked, BlockedByAgentFilter: e.Excluded,
		ModelVisible: e.ModelVisible, UserInvocable: e.UserInvocable, CommandVisible: e.CommandVisible,
		Source: e.Source, Bundled: e.Source.Shipped(), PrimaryEnv: text.Clean(e.PrimaryEnv), Homepage: text.Clean(e.Homepage),
		Missing: conditions(e.Gates, Gate.Blocks), Node: text.Clean(e.Node),
	}
}

// List reports every skill, or only those that are offered.
func (s *Snapshot) List(onlyOffered bool) Listing {
	listing := Listing{
		WorkspaceDir: s.Agent.Workspace, ManagedSkillsDir: s.Config.Paths.Managed,
		Skills: make([]Item, 0, len(s.Skills)), Diagnostics: cleanedDiagnostics(s.Diagnostics),
	}
	for _, e := range s.Skills {
		if !onlyOffered || e.Offered() {
			listing.Skills = append(listing.Skills, e.item())
		}
	}
	return listing
}

// Info is the report of `skills info`.
type Info struct {
	Item
	FilePath             string             `json:"filePath"`
	BaseDir              string             `json:"baseDir"`
	SkillKey             string             `json:"skillKey"`
	Always               bool               `json:"always"`
	PlatformIncompatible bool               `json:"platformIncompatible"`
	Requirements         Conditions         `json:"requirements"`
	ConfigChecks         []ConfigCheck      `json:"configChecks"`
	Install              []Installer        `json:"install"`
	ClawHub              map[string]any     `json:"clawhub,omitempty"`
	SkillCard            *Card              `json:"skillCard,omitempty"`
	Command              string             `json:"command,omitempty"`
	Tools                []string           `json:"tools,omitempty"`
	Prompt               *PromptSkill       `json:"prompt,omitempty"`
	Diagnostics          []skill.Diagnostic `json:"diagnostics"`
}

// A ConfigCheck is one requires.config gate.
type ConfigCheck struct {
	Path      string `json:"path"`
	Satisfied bool   `json:"satisfied"`
}

// An Installer is a way to get a skill's programs.
type Installer struct {
	ID    string   `json:"id"`
	Kind  string   `json:"kind"`
	Label string   `json:"label"`
	Bins  []string `json:"bins"`
}

// A Card is the registry's summary of a skill's risks, saved beside it.
type Card struct {
	Present   bool   `json:"present"`
	Path      string `json:"path"`
	SizeBytes int64  `json:"sizeBytes"`
}

// Info reports one skill in full.
func (s *Snapshot) Info(e *Entry) Info {
	info := Info{
		Item: e.item(), FilePath: e.Path(), BaseDir: e.Dir, SkillKey: text.Clean(e.ConfigKey), Always: e.Always,
		Requirements: conditions(e.Gates, func(Gate) bool { return true }),
		ConfigChecks: []ConfigCheck{}, Install: s.installers(e), Command: e.Command,
		Diagnostics: s.diagnosticsOf(e.Name),
	}
	info.PlatformIncompatible = len(info.Missing.OS) > 0
	for _, g := range e.Gates {
		if g.Kind == GateConfig {
			info.ConfigChecks = append(info.ConfigChecks, ConfigCheck{text.Clean(g.Wants[0]), g.Met})
		}
	}
	if e.ModelVisible {
		info.Prompt = &PromptSkill{info.Name, e.Fit, s.Cost(e)}
	}
	if e.Manifest != nil {
		for _, tool := range e.Manifest.Tools {
			info.Tools = append(info.Tools, text.Clean(tool.Name))
		}
	}
	if e.Source == Workspace || e.Source == Managed {
		info.ClawHub = hublock.Link(s.rootOf(e.Source), e.Dir)
	}
	if card, err := fs.Stat(e.FS(), hublock.CardName); err == nil {
		info.SkillCard = &Card{true, join(e.Dir, hublock.CardName), card.Size()}
	}
	return info
}

func (s *Snapshot) rootOf(source Source) string {
	return s.Roots[slices.IndexFunc(s.Roots, func(r Root) bool { return r.Source == source })].Dir
}

func (s *Snapshot) installers(e *Entry) []Installer {
	installers := make([]Installer, len(e.Installers))
	for i, spec := range e.Installers {
		label := spec.Title(s.Config.Skills.Install.NodeManager)
		installers[i] = Installer{text.Clean(spec.ID), spec.Kind, text.Clean(label), cleaned(spec.Bins)}
	}
	return installers
}

func (s *Snapshot) diagnosticsOf(name string) []skill.Diagnostic {
	var own []skill.Diagnostic
	for _, d := range s.Diagnostics {
		if d.Skill == name {
			own = append(own, d)
		}
	}
	return cleanedDiagnostics(own)
}
