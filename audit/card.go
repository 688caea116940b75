package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/text"
)

const (
	cardFindings     = 10
	cardCapabilities = 12
)

// Card returns a short Markdown summary: the skill's risks, and how to reduce them. Whatever comes
// from the skill is in a code span, so it cannot become a link, a picture or markup.
func (r *Report) Card() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Skill card: %s\n\n", codeSpan(r.Name))
	fmt.Fprintf(&b, "- **Status: %s.** %s\n", r.Status, r.Status.meaning())
	fmt.Fprintf(&b, "- **Risk: %s.** %s\n", r.Risk, r.Risk.meaning())

	if groups := r.Capabilities.Groups(); len(groups) > 0 {
		b.WriteString("\n## What it can reach\n\n")
		for _, g := range groups {
			names := make([]string, len(g.List))
			for i, c := range g.List {
				if names[i] = codeSpan(c.Name); !c.Declared {
					names[i] += " (undeclared)"
				}
			}
			fmt.Fprintf(&b, "- %s: %s\n", g.Title, text.Some(names, cardCapabilities))
		}
	}

	shown := r.Findings[:min(len(r.Findings), cardFindings)]
	if len(shown) > 0 {
		b.WriteString("\n## Findings\n\n")
	}
	var advice []string
	for _, f := range shown {
		weight := f.Severity.String()
		if f.Accepted {
			weight += ", accepted"
		}
		// The rule's own words are used, since a finding's message may quote the skill.
		about := summarize(f.Rule)
		fmt.Fprintf(&b, "- **%s** %s in %s: %s\n", weight, codeSpan(f.Rule), codeSpan(f.Place()), escapeHTML(about.Title))
		if f.Evidence != "" {
			fmt.Fprintf(&b, "  - %s\n", codeSpan(f.Evidence))
		}
		if fix := escapeHTML(about.Fix); !f.Accepted && f.Fix != mentionFix && fix != "" && !slices.Contains(advice, fix) {
			advice = append(advice, fix)
		}
	}
	if more := len(r.Findings) - len(shown); more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}

	b.WriteString("\n## How to reduce the risk\n\n")
	for _, line := range append(advice, r.Capabilities.advice()...) {
		fmt.Fprintf(&b, "- %s\n", line)
	}
	return b.String()
}

func (c Capabilities) advice() (lines []string) {
	if len(c.Env) > 0 {
		lines = append(lines, "give it keys of its own, with the least access that works")
	}
	if len(c.Hosts) > 0 {
		lines = append(lines, "check that each host fits the skill's purpose, and allow no others")
	}
	if len(c.Programs)+len(c.Reads)+len(c.Writes) > 0 {
		lines = append(lines, "run it in a sandbox that holds only the files it needs")
	}
	return append(lines, "read the skill, install it for one agent, and pin the version that you read")
}

func (s Status) meaning() string {
	switch s {
	case Pass:
		return "No sign of misuse counts against it, which is not a guarantee."
	case Review:
		return "Read the findings first. The skill may still be legitimate."
	case Warn:
		return "A concern of high impact was found."
	case Malicious:
		return "Do not install it."
	}
	return "Part of the skill could not be audited."
}

func (r Risk) meaning() string {
	switch r {
	case LowRisk:
		return "It has little power of its own."
	case MediumRisk:
		return "Working as intended, it uses the network, keys, programs or files outside its folder."
	}
	return "Working as intended, it has broad power over this machine or your accounts."
}

// codeSpan fences s with more backticks than it holds in a row.
func codeSpan(s string) string {
	s, fence := text.Line(s), "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if s == "" || len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

func escapeHTML(s string) string { return strings.ReplaceAll(s, "<", "&lt;") }
