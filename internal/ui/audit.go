package ui

import "github.com/knack-skills/knack/audit"

const maxShownFindings = 200

// An Audit is the data of the "audit" view.
type Audit struct {
	*audit.Report
	Shown []Finding
	More  int // findings that are not shown
}

// A Finding is an audit's finding and the page of its evidence, if there is one.
type Finding struct {
	audit.Finding
	URL string
}

// NewAudit prepares a report. page returns the address of a line of a file, or "".
func NewAudit(r *audit.Report, page func(file string, line int) string) *Audit {
	a := &Audit{Report: r}
	for _, f := range r.Findings[:min(len(r.Findings), maxShownFindings)] {
		a.Shown = append(a.Shown, Finding{f, page(f.File, f.Line)})
	}
	a.More = len(r.Findings) - len(a.Shown)
	return a
}
