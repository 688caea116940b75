package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/text"
	"github.com/knack-skills/knack/skill"
)

// examplesPerCode is how many diagnostics of one kind a summary spells out.
const examplesPerCode = 3

func severityRank(s skill.Severity) int {
	return slices.Index([]skill.Severity{skill.Error, skill.Warning, skill.Info}, s)
}

func printDiagnostic(out *stream, indent string, d skill.Diagnostic) {
	colour := []style{red, yellow, dim}[max(severityRank(d.Severity), 0)]
	out.printf("%s%s: %s %s\n", indent, text.Line(d.Location()), out.paint(colour, text.Line(string(d.Severity))+":"), text.Line(d.Message))
	if d.Fix != "" {
		out.printf("%s  %s %s\n", indent, out.paint(cyan, "fix:"), text.Line(d.Fix))
	}
}

func printDiagnostics(out *stream, diagnostics []skill.Diagnostic) {
	for _, d := range diagnostics {
		printDiagnostic(out, "", d)
	}
}

// summariseDiagnostics prints the first few errors and warnings of each kind, worst first.
func summariseDiagnostics(out *stream, diagnostics []skill.Diagnostic) {
	diagnostics = slices.Clone(diagnostics)
	slices.SortStableFunc(diagnostics, func(a, b skill.Diagnostic) int {
		return cmp.Or(severityRank(a.Severity)-severityRank(b.Severity), cmp.Compare(a.Code, b.Code))
	})
	for len(diagnostics) > 0 && diagnostics[0].Severity != skill.Info {
		first, n := diagnostics[0], 1
		for n < len(diagnostics) && diagnostics[n].Code == first.Code && diagnostics[n].Severity == first.Severity {
			n++
		}
		shown := n
		if n > examplesPerCode {
			shown = 1
		}
		for _, d := range diagnostics[:shown] {
			printDiagnostic(out, "  ", d)
		}
		if shown < n {
			var others []string
			for _, d := range diagnostics[shown:n] {
				others = append(others, cmp.Or(d.Skill, d.Path))
			}
			out.printf("    %s\n", out.paint(dim, "likewise: "+text.Line(text.Some(slices.Compact(others), examplesPerCode))))
		}
		diagnostics = diagnostics[n:]
	}
}

// countDiagnostics gives "1 error, 2 warnings", or "" when there are neither.
func countDiagnostics(diagnostics []skill.Diagnostic) string {
	var counts []string
	for _, severity := range []skill.Severity{skill.Error, skill.Warning} {
		n := 0
		for _, d := range diagnostics {
			if d.Severity == severity {
				n++
			}
		}
		if n > 0 {
			counts = append(counts, text.Count(n, string(severity)))
		}
	}
	return strings.Join(counts, ", ")
}
