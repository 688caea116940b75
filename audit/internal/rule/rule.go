// Package rule is the table of what the auditor reports. Each rule carries examples
// that it must and must not flag, and the documentation's rule list is made from it.
package rule

import (
	"slices"
	"sync"
)

// Severity is how strongly a finding points to misuse. The worst one decides a skill's status.
type Severity int

// Severities, mildest first.
const (
	Info     Severity = iota // Pass
	Low                      // Pass
	Medium                   // Review
	High                     // Warn
	Critical                 // Malicious
)

func (s Severity) String() string {
	return [...]string{"info", "low", "medium", "high", "critical"}[s]
}

// Threat is the kind of harm that a rule looks for.
type Threat int

// The threats.
const (
	InstallLure Threat = iota + 1
	RemoteCode
	Theft
	Exfiltration
	Hijack
	Persistence
	Damage
	SupplyChain
	SelectionAbuse
	Undeclared
	Flaw
)

func (t Threat) String() string {
	return [...]string{
		"", "Install lures", "Remote code", "Theft", "Exfiltration", "Agent hijack", "Persistence",
		"Privilege and damage", "Supply chain", "Selection abuse", "Undeclared behaviour", "Honest flaws",
	}[t]
}

// An Example is a small skill: file contents by path. Without a SKILL.md it is given a plain one.
type Example map[string]string

// A Rule is one kind of finding.
type Rule struct {
	ID       string // lower case with hyphens, such as "fetch-and-run"
	Threat   Threat
	Severity Severity // before context moves it
	Title    string
	Fix      string // what to do about a finding
	Strict   bool   // applies only to tool skills and strict audits
	Flags    []Example
	Passes   []Example
}

// tables build the rules on first use, so that other commands do not pay for them.
var tables = []func() []Rule{codeRules, proseRules, packageRules}

// All returns every rule, ordered by threat. Callers must not change the result.
func All() []Rule { return all() }

var all = sync.OnceValue(func() []Rule {
	var rules []Rule
	for _, table := range tables {
		rules = append(rules, table()...)
	}
	slices.SortStableFunc(rules, func(a, b Rule) int { return int(a.Threat - b.Threat) })
	return rules
})

// Find returns the rule with the given ID, or nil.
func Find(id string) *Rule { return byID()[id] }

var byID = sync.OnceValue(func() map[string]*Rule {
	rules := all()
	index := make(map[string]*Rule, len(rules))
	for i := range rules {
		index[rules[i].ID] = &rules[i]
	}
	return index
})
