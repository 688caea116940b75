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

// The codes of faults that knack reads past but that make OpenClaw drop the skill.
const (
	codeFileName      = "file-name-case"
	codeOverLimit     = "over-openclaw-limit"
	codeUTF16         = "utf-16"
	codeFence         = "frontmatter-fence"
	codeYAML          = "invalid-yaml"
	codeRepeatedKey   = "repeated-key"
	codeNoDescription = "no-description"
)

func dropsInOpenClaw(code string) bool {
	switch code {
	case codeFileName, codeOverLimit, codeUTF16, codeFence, codeYAML, codeRepeatedKey, codeNoDescription:
		return true
	}
	return false
}

// orFix ends the advice for a fault that [Fix] mends.
const orFix = ", or run `knack skills validate --fix`"

// cite quotes the start of untrusted text for a message.
func cite(s string) string {
	return strconv.Quote(shorten(s, 60))
}

// shorten cuts s to at most limit characters, the last three being dots.
func shorten(s string, limit int) string {
	count, cut := 0, 0
	for i := range s {
		switch count++; count {
		case limit - 2:
			cut = i
		case limit + 1:
			return s[:cut] + "..."
		}
	}
	return s
}
