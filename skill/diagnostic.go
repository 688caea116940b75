package skill

import "strconv"

// Severity says how much a [Diagnostic] matters.
type Severity string

const (
	// Error means that the skill cannot be used as it is.
	Error Severity = "error"
	// Warning means that the skill works in knack but perhaps not elsewhere, or not as meant.
	Warning Severity = "warning"
	// Info is advice.
	Info Severity = "info"
)

// A Diagnostic is one finding about a skill. A *Diagnostic is an error.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Code is a stable kebab-case name for the kind of finding.
	Code string `json:"code"`
	// Path is the file concerned. This package gives it relative to the skill's folder.
	Path string `json:"path"`
	// Line counts from 1; 0 means the whole file.
	Line    int    `json:"line,omitempty"`
	Skill   string `json:"skill,omitempty"`
	Message string `json:"message"`
	// Fix is the next step, in words.
	Fix string `json:"fix,omitempty"`
}

// Location returns "path:line", or the path alone when there is no line.
func (d *Diagnostic) Location() string {
	if d.Line == 0 {
		return d.Path
	}
	return d.Path + ":" + strconv.Itoa(d.Line)
}

func (d *Diagnostic) Error() string { return d.Location() + ": " + d.Message }
