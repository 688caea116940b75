package audit

import (
	"fmt"
	"slices"
	"strings"
)

// Status says what to do with a skill. Greater is worse, and the zero value is no status.
type Status int

// The statuses, from best to worst.
const (
	Pass      Status = iota + 1 // nothing above low severity was found
	Review                      // read the findings first; the skill may well be legitimate
	Error                       // something could not be read, and nothing worse was found
	Warn                        // a concern of high impact was found
	Malicious                   // do not install it
)

// Risk is how much power a skill has if it works as intended. Greater is more.
type Risk int

// The risk levels.
const (
	LowRisk Risk = iota + 1
	MediumRisk
	HighRisk
)

// Severity is the weight of one finding. Greater is worse.
type Severity int

// The severities. Medium makes a skill Review, High makes it Warn, and Critical Malicious.
const (
	Info Severity = iota + 1
	Low
	Medium
	High
	Critical
)

var (
	statusNames   = []string{"pass", "review", "error", "warn", "malicious"}
	riskNames     = []string{"low", "medium", "high"}
	severityNames = []string{"info", "low", "medium", "high", "critical"}
)

// ParseStatus reads a status's name in any letter case.
func ParseStatus(name string) (s Status, err error) {
	err = s.UnmarshalText([]byte(name))
	return s, err
}

// Fails reports whether s is at or past a threshold. [Error] fails every threshold, because what
// was not read could be anything.
func (s Status) Fails(threshold Status) bool { return s >= threshold || s == Error }

func (s Status) String() string   { return nameOf(statusNames, s) }
func (r Risk) String() string     { return nameOf(riskNames, r) }
func (s Severity) String() string { return nameOf(severityNames, s) }

// MarshalText gives the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// MarshalText gives the level's name.
func (r Risk) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// MarshalText gives the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status's name.
func (s *Status) UnmarshalText(name []byte) error { return parseName(s, "status", statusNames, name) }

// UnmarshalText reads a level's name.
func (r *Risk) UnmarshalText(name []byte) error { return parseName(r, "risk", riskNames, name) }

// UnmarshalText reads a severity's name.
func (s *Severity) UnmarshalText(name []byte) error {
	return parseName(s, "severity", severityNames, name)
}

func (s Severity) status() Status {
	switch s {
	case Critical:
		return Malicious
	case High:
		return Warn
	case Medium:
		return Review
	}
	return Pass
}

func nameOf[T ~int](names []string, value T) string {
	if value < 1 || int(value) > len(names) {
		return "unknown"
	}
	return names[value-1]
}

func parseName[T ~int](into *T, what string, names []string, name []byte) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(name))))
	if i < 0 {
		return fmt.Errorf("unknown %s %q: use one of %s", what, name, strings.Join(names, ", "))
	}
	*into = T(i + 1)
	return nil
}
