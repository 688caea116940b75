package catalog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// An Explanation is the whole decision about one name.
type Explanation struct {
	Name  string `json:"name"`
	Agent string `json:"agentId"`
	// Found is false when no skill of this name loaded. State is then empty.
	Found bool  `json:"found"`
	State State `json:"state,omitempty"`
	// Steps are in the order of the decision.
	Steps []Step `json:"steps"`
	// Near holds the names that were probably meant, when none was found.
	Near        []string           `json:"near,omitempty"`
	Diagnostics []skill.Diagnostic `json:"diagnostics"`
}

// A Step is one part of a decision.
type Step struct {
	// Stage is "copy", "config", "gate", "allowlist", "prompt" or "command";
	// for a name that was not found, "searched" or "misplaced".
	Stage   string  `json:"stage"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// Outcome is what a Step means for the skill.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Noted does not decide whether the skill is offered.
	Noted Outcome = "noted"
)

func (x *Explanation) step(stage string, outcome Outcome, fix, format string, args ...any) {
	x.Steps = append(x.Steps, Step{stage, outcome, text.Line(fmt.Sprintf(format, args...)), text.Line(fix)})
}

// Why explains why the agent does or does not get a skill. For a name that did
// not load, it looks on disk in the places where skills are often put by mistake.
func (s *Snapshot) Why(name string) Explanation {
	x := Explanation{Name: text.Line(name), Agent: s.Agent.ID}
	e := s.match(name)
	if e == nil {
		s.explainAbsence(&x, name)
		return x
	}
	x.Name, x.Found, x.State, x.Diagnostics = text.Line(e.Name), true, e.State(), s.diagnosticsOf(e.Name)
	x.Diagnostics = slices.DeleteFunc(x.Diagnostics, func(d skill.Diagnostic) bool { return d.Code == "shadowed" })

	x.step("copy", Passed, "", "%s (%s) is used", e.Path(), e.Source)
	for _, c := range e.Shadowed {
		lost, content := "a lower tier", "differs"
		if c.Source == e.Source {
			lost = "in one tier the last wins"
		}
		if c.Sum == e.Sum {
			content = "is the same"
		}
		x.step("copy", Noted, "", "%s (%s) is shadowed: %s; its text %s", c.Path(), c.Source, lost, content)
	}
	if e.Node != "" {
		x.step("copy", Noted, "", "its commands run on node %s", e.Node)
	}
	s.explainConfig(&x, e)
	s.explainGates(&x, e)
	s.explainAllowlist(&x, e)
	if e.Offered() {
		s.explainPrompt(&x, e)
		explainCommand(&x, e)
	}
	return x
}

func (s *Snapshot) explainConfig(x *Explanation, e *Entry) {
	switch enabled := entryPath(e, "enabled"); {
	case e.Disabled:
		x.step("config", Failed, "knack skills enable "+text.Arg(e.Name), "%s is false", enabled)
	case s.Config.Skills.Entries[e.ConfigKey].Enabled != nil:
		x.step("config", Passed, "", "%s is true", enabled)
	default:
		x.step("config", Passed, "", "%s is not set, so it is enabled", enabled)
	}
	if e.Blocked {
		x.step("config", Failed, "add "+e.Name+" to skills.allowBundled",
			"it is bundled, and skills.allowBundled lists only %s", text.Some(s.Config.Skills.AllowBundled, 8))
	}
}

func (s *Snapshot) explainGates(x *Explanation, e *Entry) {
	if len(e.Gates) == 0 {
		x.step("gate", Passed, "", "it has no requirements")
	}
	for _, g := range e.Gates {
		switch {
		case g.Met:
			x.step("gate", Passed, "", "%s: %s", g, g.Seen)
		case g.Waived:
			x.step("gate", Noted, "", "%s: %s, but `always` waives that", g, g.Seen)
		default:
			x.step("gate", Failed, s.gateFix(e, g), "%s: %s", g, g.Seen)
		}
	}
}

func (s *Snapshot) gateFix(e *Entry, g Gate) string {
	wants := strings.Join(g.Wants, " or ")
	if e.Node != "" {
		switch g.Kind {
		case GateOS:
			return "publish it from a node that runs " + wants
		case GateBin, GateAnyBins:
			return "put " + wants + " on the PATH of node " + e.Node
		case GateUnreadable:
			if e.remote != nil {
				return "run knack skills validate on node " + e.Node
			}
		}
	}
	switch g.Kind {
	case GateOS:
		return "use it on " + wants
	case GateBin, GateAnyBins:
		fix := "put " + wants + " on PATH"
		if installers := s.installers(e); len(installers) > 0 {
			return "knack skills setup " + text.Arg(e.Name) + ", or " + fix + "; the skill suggests: " + installers[0].Label
		}
		return fix
	case GateEnv:
		field := "env." + wants
		if wants == e.PrimaryEnv {
			field = "apiKey"
		}
		return fmt.Sprintf("set %s, or: knack config set %s VALUE", wants, text.Arg(entryPath(e, field)))
	case GateConfig:
		if strings.HasSuffix(wants, ".enabled") {
			return fmt.Sprintf("knack config set %s true", text.Arg(wants))
		}
		return fmt.Sprintf("set %s in %s", wants, s.Config.Paths.File)
	}
	return "knack skills validate " + text.Arg(e.Dir)
}

func (s *Snapshot) explainAllowlist(x *Explanation, e *Entry) {
	switch from := s.Agent.SkillsFrom; {
	case s.Agent.Skills == nil:
		x.step("allowlist", Passed, "", "agent %s has no allowlist", s.Agent.ID)
	case !e.Excluded:
		x.step("allowlist", Passed, "", "%s lists it", from)
	case len(s.Agent.Skills) == 0:
		x.step("allowlist", Failed, "add "+e.Name+" to "+from, "%s is empty, which allows no skill", from)
	default:
		x.step("allowlist", Failed, "add "+e.Name+" to "+from, "%s lists only %s", from, text.Some(s.Agent.Skills, 8))
	}
}

func (s *Snapshot) explainPrompt(x *Explanation, e *Entry) {
	cost, raise := s.Cost(e), "disable other skills, or raise "+s.prompt.setting
	share := fmt.Sprintf("%d of %d characters, about %d tokens", cost.Chars, s.prompt.budget, cost.Tokens)
	switch e.Fit {
	case FitWhole:
		x.step("prompt", Passed, "", "listed in full: %s", share)
	case FitShortened:
		x.step("prompt", Noted, raise, "listed with its description shortened to %d characters: %s", s.prompt.descriptionCap, share)
	case FitNameOnly:
		x.step("prompt", Noted, raise, "listed without its description: %s", share)
	case FitCut:
		x.step("prompt", Noted, raise, "cut from the catalog, where %s; `knack skills find` still reaches it", s.prompt.loss())
	default:
		x.step("prompt", Noted, "", "hidden from the model by disable-model-invocation")
	}
}

func explainCommand(x *Explanation, e *Entry) {
	switch {
	case !e.CommandVisible:
		x.step("command", Noted, "", "it has none, because of user-invocable: false")
	case e.DispatchTool != "":
		x.step("command", Passed, "", "/%s goes straight to the tool %s", e.Command, e.DispatchTool)
	default:
		x.step("command", Passed, "", "/%s", e.Command)
	}
}

func (s *Snapshot) explainAbsence(x *Explanation, name string) {
	want := slug(name)
	x.Near = cleaned(s.near(name))
	var failed []skill.Diagnostic
	for _, d := range s.Diagnostics {
		if want != "" && slug(d.Skill) == want {
			failed = append(failed, d)
		}
	}
	x.Diagnostics = cleanedDiagnostics(failed)
	for _, root := range s.Roots {
		if !root.plugin {
			x.step("searched", Noted, "", "%s (%s)", root.Dir, root.Source)
		}
	}
	for _, e := range s.Skills {
		if folder := filepath.Base(e.Dir); strings.EqualFold(folder, name) {
			x.step("misplaced", Failed, "use that name, or change `name:` in the file", "%s calls its skill %s", e.Path(), e.Name)
		}
	}
	if want != "" {
		s.explainMisplaced(x, name)
	}
}
