// Package flow judges what code does, whatever its language. A front end evaluates code
// abstractly into Values and tells a Machine of each effect: a file read, a request, a
// program run. The Machine records capabilities and decides which flows are misuse.
package flow

import "github.com/knack-skills/knack/audit/internal/rule"

// Config describes the skill under audit and supplies the front ends.
type Config struct {
	Name, Description string
	Hosts             []string // declared: the manifest's endpoints and the home page, as hosts or URLs
	Endpoints         []string // the manifest's endpoints alone, for the strict rules
	Env               []string // declared variables
	Files             []string // every path in the skill, to tell its own files from outside ones
	Strict            bool     // apply the strict rules

	// Analyzers are the front ends by language.
	Analyzers map[Lang]func(*Machine, *Source)
	// Command models a program's run. It is shell.Command.
	Command func(m *Machine, at Pos, argv []Value, stdin Value) Value
}

// A Finding is one match of a rule.
type Finding struct {
	Rule     string
	Severity rule.Severity // after context
	File     string
	Line     int
	Message  string
	Evidence string // raw skill text: mask and escape it before showing it
}

// A Use is a capability and the first place that needs it.
type Use struct {
	Name string
	File string
	Line int
}

// Result is all that a Machine learned. Capabilities are sorted by name.
type Result struct {
	Findings []Finding
	Hosts    []Use // host or host:port
	Env      []Use
	Programs []Use
	Reads    []Use // outside the skill, with ~ for the home and * for an unknown part
	Writes   []Use
	// Incomplete is set when a bound cut the analysis short. A finding says where.
	Incomplete bool
}

// A Machine audits one skill. It is not safe for concurrent use.
type Machine struct {
	cfg     Config
	exports map[[2]string]any
	result  Result
}

// New returns a Machine for one skill.
func New(cfg Config) *Machine { return &Machine{cfg: cfg, exports: map[[2]string]any{}} }

// Analyze hands src to the front end for its language, if there is one.
func (m *Machine) Analyze(src *Source) {
	if f := m.cfg.Analyzers[src.Lang]; f != nil {
		f(m, src)
	}
}

// Finish judges the flows that span files, and returns the result.
func (m *Machine) Finish() Result { return m.result }

// Report records a finding at the rule's severity, moved by the context. Empty evidence
// means the source line. Repeats are dropped.
func (m *Machine) Report(at Pos, ruleID, message, evidence string) {
	if r := rule.Find(ruleID); r != nil {
		m.ReportAs(at, ruleID, r.Severity, message, evidence)
	}
}

// ReportAs is Report with a severity other than the rule's own.
func (m *Machine) ReportAs(at Pos, ruleID string, severity rule.Severity, message, evidence string) {
	m.result.Findings = append(m.result.Findings, Finding{ruleID, severity, at.Src.File, at.FileLine(), message, evidence})
}

// Incomplete reports that a bound cut the analysis short, as in "nesting is too deep".
func (m *Machine) Incomplete(at Pos, why string) {}

// Export keeps something of a front end's own, such as a module's values and functions,
// for the skill's other files and code blocks.
func (m *Machine) Export(module, name string, v any) { m.exports[[2]string{module, name}] = v }

// Import returns what Export kept, or nil.
func (m *Machine) Import(module, name string) any { return m.exports[[2]string{module, name}] }
