package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack-skills/knack/audit"
	"github.com/knack-skills/knack/internal/text"
)

const (
	// auditInFull is the most skills that are shown in full; more get a line each.
	auditInFull = 5
	// auditLines is the most such lines.
	auditLines = 50
)

func (a *app) printAudit(reports []*audit.Report, opts auditOptions) error {
	switch {
	case a.json:
		doc := struct {
			RulesVersion int             `json:"rulesVersion"`
			Skills       []*audit.Report `json:"skills"`
		}{audit.RulesVersion, reports}
		return printLongJSON(a.stdout, &doc, "skills", &doc.Skills)
	case opts.sarif:
		shortenAuditPaths(reports)
		return audit.WriteSARIF(a.stdout, reports...)
	case opts.card:
		for i, r := range reports {
			if i > 0 {
				a.stdout.printf("\n")
			}
			a.stdout.printf("%s", r.Card())
		}
	default:
		shortenAuditPaths(reports)
		a.printAuditText(reports, opts.verbose)
	}
	return nil
}

// shortenAuditPaths makes the paths below the working folder relative to it.
func shortenAuditPaths(reports []*audit.Report) {
	wd, _ := os.Getwd() // without it, Rel fails and the paths stay whole
	for _, r := range reports {
		if rel, err := filepath.Rel(wd, r.Path); err == nil && filepath.IsLocal(rel) {
			r.Path = rel
		}
	}
}

func (a *app) printAuditText(reports []*audit.Report, verbose bool) {
	slices.SortStableFunc(reports, func(a, b *audit.Report) int { return cmp.Compare(b.Status, a.Status) })
	counts := map[audit.Status]int{}
	for _, r := range reports {
		counts[r.Status]++
	}
	summarised := !verbose && len(reports) > auditInFull
	if summarised {
		a.printAuditLines(reports[:len(reports)-counts[audit.Pass]])
	} else {
		for _, r := range reports {
			a.printAuditReport(r)
		}
	}
	summary := text.Count(len(reports), "skill") + " audited"
	separator := ": "
	for status := audit.Malicious; status >= audit.Pass; status-- {
		if counts[status] > 0 {
			summary += separator + a.stdout.paint(auditStyle(status), fmt.Sprintf("%d %s", counts[status], status))
			separator = ", "
		}
	}
	a.stdout.printf("%s\n", summary)
	if summarised && counts[audit.Pass] < len(reports) {
		a.stdout.printf("See the evidence with `knack skills audit PATH`, or all of it with --verbose.\n")
	}
}

func (a *app) printAuditLines(flagged []*audit.Report) {
	if len(flagged) == 0 {
		return
	}
	t := newTable("STATUS", "RISK", "PATH", "WORST FINDING")
	for _, r := range flagged[:min(len(flagged), auditLines)] {
		worst := r.Findings[slices.IndexFunc(r.Findings, audit.Finding.Counts)]
		t.add(cell{r.Status.String(), auditStyle(r.Status)}, cell{text: r.Risk.String()}, cell{text: r.Path},
			cell{text: worst.Rule + " in " + worst.Place()})
	}
	t.print(a.stdout, "")
	if more := len(flagged) - auditLines; more > 0 {
		a.stdout.printf("and %d more\n", more)
	}
	a.stdout.printf("\n")
}

func (a *app) printAuditReport(r *audit.Report) {
	out := a.stdout
	out.printf("%s: %s, %s risk  %s\n", out.paint(bold, r.Name), out.paint(auditStyle(r.Status), r.Status.String()),
		r.Risk, out.paint(dim, text.Line(r.Path)))
	for _, g := range r.Capabilities.Groups() {
		var declared, undeclared []string
		for _, c := range g.List {
			if c.Declared {
				declared = append(declared, c.Name)
			} else {
				undeclared = append(undeclared, c.Name)
			}
		}
		line := strings.Join(declared, ", ")
		if len(undeclared) > 0 {
			line = strings.TrimPrefix(line+"; undeclared: "+strings.Join(undeclared, ", "), "; ")
		}
		out.printf("  %-10s %s\n", g.Title, line)
	}
	for _, f := range r.Findings {
		weight := f.Severity.String()
		if f.Accepted {
			weight += " (accepted)"
		}
		color := dim
		if f.Counts() {
			color = yellow
		}
		out.printf("\n  %s  %s  %s\n    %s\n", out.paint(color, weight), f.Rule, f.Place(), f.Message)
		if f.Evidence != "" {
			out.printf("    > %s\n", f.Evidence)
		}
		if !f.Accepted {
			out.printf("    %s\n", out.paint(dim, "fix: "+f.Fix))
		}
	}
	out.printf("\n")
}

func auditStyle(s audit.Status) style {
	switch s {
	case audit.Pass:
		return green
	case audit.Review:
		return yellow
	}
	return red
}
