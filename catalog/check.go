package catalog

import (
	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// A Check is the report of `skills check`: skills by name, grouped by what
// the agent gets. A skill may stand in several groups.
type Check struct {
	AgentID             string             `json:"agentId"`
	AgentSkillFilter    []string           `json:"agentSkillFilter,omitzero"`
	WorkspaceDir        string             `json:"workspaceDir"`
	ManagedSkillsDir    string             `json:"managedSkillsDir"`
	Summary             Summary            `json:"summary"`
	Eligible            []string           `json:"eligible"`
	ModelVisible        []string           `json:"modelVisible"`
	CommandVisible      []string           `json:"commandVisible"`
	Disabled            []string           `json:"disabled"`
	Blocked             []string           `json:"blocked"`
	AgentFiltered       []string           `json:"agentFiltered"`
	NotInjected         []NotInjected      `json:"notInjected"`
	MissingRequirements []Unready          `json:"missingRequirements"`
	Prompt              PromptUse          `json:"prompt"`
	Diagnostics         []skill.Diagnostic `json:"diagnostics"`
}

// Summary counts the groups of a Check.
type Summary struct {
	Total               int `json:"total"`
	Eligible            int `json:"eligible"`
	ModelVisible        int `json:"modelVisible"`
	CommandVisible      int `json:"commandVisible"`
	Disabled            int `json:"disabled"`
	Blocked             int `json:"blocked"`
	AgentFiltered       int `json:"agentFiltered"`
	NotInjected         int `json:"notInjected"`
	MissingRequirements int `json:"missingRequirements"`
}

// NotInjected is a ready skill that is kept from the model.
type NotInjected struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Unready is a skill with unmet gates.
type Unready struct {
	Name    string      `json:"name"`
	Missing Conditions  `json:"missing"`
	Install []Installer `json:"install"`
}

// PromptUse is the catalog's cost, and the skills that lost something to its budget.
type PromptUse struct {
	Cost
	Budget    int      `json:"budget"`
	Shortened []string `json:"shortened"`
	NameOnly  []string `json:"nameOnly"`
	Cut       []string `json:"cut"`
}

// Check reports what the agent gets.
func (s *Snapshot) Check() Check {
	names := func(keep func(*Entry) bool) []string {
		names := []string{}
		for _, e := range s.Skills {
			if keep(e) {
				names = append(names, text.Clean(e.Name))
			}
		}
		return names
	}
	fitting := func(fit Fit) []string { return names(func(e *Entry) bool { return e.Fit == fit }) }
	prompt := s.Prompt()
	c := Check{
		AgentID: s.Agent.ID, AgentSkillFilter: s.Agent.Skills,
		WorkspaceDir: s.Agent.Workspace, ManagedSkillsDir: s.Config.Paths.Managed,
		Eligible:       names(func(e *Entry) bool { return e.Eligible }),
		ModelVisible:   names(func(e *Entry) bool { return e.ModelVisible }),
		CommandVisible: names(func(e *Entry) bool { return e.CommandVisible }),
		Disabled:       names(func(e *Entry) bool { return e.Disabled }),
		Blocked:        names(func(e *Entry) bool { return e.Blocked && !e.Disabled }),
		AgentFiltered:  names(func(e *Entry) bool { return e.Excluded }),
		NotInjected:    []NotInjected{}, MissingRequirements: []Unready{},
		Prompt:      PromptUse{prompt.Cost, prompt.Budget, fitting(FitShortened), fitting(FitNameOnly), fitting(FitCut)},
		Diagnostics: cleanedDiagnostics(s.Diagnostics),
	}
	for _, e := range s.Skills {
		if e.Offered() && !e.ModelVisible {
			c.NotInjected = append(c.NotInjected, NotInjected{text.Clean(e.Name), "disable-model-invocation"})
		}
		if !e.Eligible && !e.Disabled && !e.Blocked {
			c.MissingRequirements = append(c.MissingRequirements, Unready{text.Clean(e.Name), conditions(e.Gates, Gate.Blocks), s.installers(e)})
		}
	}
	c.Summary = Summary{
		Total: len(s.Skills), Eligible: len(c.Eligible), ModelVisible: len(c.ModelVisible), CommandVisible: len(c.CommandVisible),
		Disabled: len(c.Disabled), Blocked: len(c.Blocked), AgentFiltered: len(c.AgentFiltered),
		NotInjected: len(c.NotInjected), MissingRequirements: len(c.MissingRequirements),
	}
	return c
}
