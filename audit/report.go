package audit

import (
	"fmt"
	"slices"
)

// A Report is the audit of one skill. It survives a round trip through JSON.
type Report struct {
	Name string `json:"name"`
	// Path is the skill's folder. [Scan] leaves it for the caller to fill in.
	Path         string       `json:"path"`
	Status       Status       `json:"status"`
	Risk         Risk         `json:"risk"`
	Capabilities Capabilities `json:"capabilities"`
	// Findings has the worst first.
	Findings []Finding `json:"findings"`
	// Digest is "sha256:" and a hash of every file's path and content. It is empty if a file
	// could not be read. An installer's record, such as _meta.json, is left out unless it has a finding.
	Digest string `json:"digest"`
}

// A Finding is one piece of evidence.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// File is a slash path in the skill. A member of an archive is "outer.zip!/inner".
	File string `json:"file"`
	// Line counts from 1, and is 0 for a finding about a whole file.
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Evidence is one line: decoded where it was encoded, and with secrets masked.
	Evidence string `json:"evidence"`
	Fix      string `json:"fix"`
	// Accepted says that the user accepted the finding, so that it does not count.
	Accepted bool `json:"accepted,omitempty"`
}

// Place gives "file:line", or the file alone.
func (f Finding) Place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// Counts reports whether the finding keeps the skill from a Pass.
func (f Finding) Counts() bool { return f.status() > Pass }

func (f Finding) status() Status {
	switch {
	case f.Accepted:
		return Pass
	case f.Rule == RuleIncomplete:
		return Error
	}
	return f.Severity.status()
}

// Capabilities are what a skill's code and instructions reach. Each list is sorted by name.
type Capabilities struct {
	Hosts    []Capability `json:"hosts"`
	Env      []Capability `json:"env"`
	Programs []Capability `json:"programs"`
	// Reads and Writes hold paths outside the skill.
	Reads  []Capability `json:"reads"`
	Writes []Capability `json:"writes"`
}

// A Capability is one host, variable, program or path.
type Capability struct {
	Name string `json:"name"`
	// Declared says that the skill itself states the need.
	Declared bool `json:"declared"`
}

// A CapabilityGroup is one list of [Capabilities] under a heading for people.
type CapabilityGroup struct {
	Title string
	List  []Capability
}

// Groups returns the lists that are not empty.
func (c Capabilities) Groups() []CapabilityGroup {
	return slices.DeleteFunc([]CapabilityGroup{
		{"Hosts", c.Hosts}, {"Variables", c.Env}, {"Programs", c.Programs}, {"Reads", c.Reads}, {"Writes", c.Writes},
	}, func(g CapabilityGroup) bool { return len(g.List) == 0 })
}

// Empty reports whether there is no capability at all.
func (c Capabilities) Empty() bool { return len(c.Groups()) == 0 }

// Gained returns the capabilities that c has and old lacks, whether declared or not.
func (c Capabilities) Gained(old Capabilities) Capabilities {
	return Capabilities{
		Hosts:    gained(c.Hosts, old.Hosts),
		Env:      gained(c.Env, old.Env),
		Programs: gained(c.Programs, old.Programs),
		Reads:    gained(c.Reads, old.Reads),
		Writes:   gained(c.Writes, old.Writes),
	}
}

func gained(now, old []Capability) []Capability {
	had := make(map[string]bool, len(old))
	for _, c := range old {
		had[c.Name] = true
	}
	return slices.DeleteFunc(append([]Capability{}, now...), func(c Capability) bool { return had[c.Name] })
}

// An Acceptance is a user's decision that a rule's findings do not count for one exact content.
type Acceptance struct {
	Digest string `json:"digest"`
	Rule   string `json:"rule"`
	// File narrows it to one file. Empty means every file.
	File string `json:"file,omitempty"`
}

// Covers reports whether a accepts finding f of report r. What was not read cannot be accepted.
func (a Acceptance) Covers(r *Report, f Finding) bool {
	return a.Digest != "" && a.Digest == r.Digest &&
		a.Rule == f.Rule && f.Rule != RuleIncomplete &&
		(a.File == "" || a.File == f.File)
}

// Accept marks the findings that the acceptances cover, and sets the status from the rest.
func (r *Report) Accept(acceptances ...Acceptance) {
	r.Status = Pass
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Accepted = f.Accepted || slices.ContainsFunc(acceptances, func(a Acceptance) bool { return a.Covers(r, *f) })
		r.Status = max(r.Status, f.status())
	}
}
