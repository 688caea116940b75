package flow

import (
	"path"
	"strings"
)

// Lang names a language that has a front end.
type Lang string

// The languages. Any other name, such as "ruby", may be given to Eval: the flow is
// judged, but the text is not analysed.
const (
	Shell      Lang = "shell"
	JavaScript Lang = "javascript" // TypeScript too
	Python     Lang = "python"
	PowerShell Lang = "powershell"
	Batch      Lang = "batch"
	Markdown   Lang = "markdown"
)

// Context is the setting in which code stands. It moves a finding's severity by a step,
// and never skips a check.
type Context int

// The contexts.
const (
	Plain  Context = iota
	Setup          // installation steps or an install hook
	Quoted         // shown as an attack or a warning: one step milder, and grants no capabilities
	Test           // a test or fixture: one step milder, and grants no capabilities
)

// A Source is a piece of code: a file, a code block, or text that other code evaluates.
type Source struct {
	File    string // slash-separated, within the skill
	Line    int    // of the first line of Text in File; 0 means 1
	Lang    Lang
	Context Context
	Text    string

	// Snippet marks code from a document. It may hold prompts, output and placeholders,
	// so failing to parse it is not worth reporting.
	Snippet bool
	// Inline marks a snippet that may not be code at all, such as a code span or a block
	// with no language. Only well-known programs in it count as capabilities.
	Inline bool

	// Outer is the evaluated value that Text came from, if any. A front end gives its
	// origins to each string or name in Text that contains a Hole: see Lit.
	Outer  Value
	parent *Pos
}

// A Pos is a place in a Source.
type Pos struct {
	Src  *Source
	Line int // within Src.Text, from 1
}

// At returns the position of a line of s.Text, counted from 1.
func (s *Source) At(line int) Pos { return Pos{s, line} }

// Lit returns the value of literal text in s. Holes in it keep the origins that they had
// in the code that built s.
func (s *Source) Lit(text string) Value {
	v := Lit(text)
	if len(s.Outer.Origins) > 0 && !v.Known() {
		v.Origins = s.Outer.Origins
	}
	return v
}

// FileLine returns the line in the file. Evaluated text stands on the line that evaluates it.
func (p Pos) FileLine() int {
	for p.Src.parent != nil {
		p = *p.Src.parent
	}
	return max(p.Src.Line, 1) + max(p.Line, 1) - 1
}

// aside reports whether the code is only shown or tested, and not part of the skill's work.
func (p Pos) aside() bool { return p.Src.Context == Quoted || p.Src.Context == Test }

// reference reports whether the code is in a document that is neither the instructions nor about setup.
func (p Pos) reference() bool {
	name := strings.ToLower(path.Base(p.Src.File))
	return p.Src.Snippet && p.Src.Context != Setup && name != "skill.md" && path.Ext(name) == ".md"
}

// forPeople reports whether the code tells people how to install or develop the skill.
func (p Pos) forPeople() bool {
	is := func(name string) bool { return strings.EqualFold(p.Src.File, name) }
	return p.Src.Context == Setup && is("README.md") || is("CONTRIBUTING.md") || is("CHANGELOG.md")
}

// text returns the source line with its continuations.
func (p Pos) text() string {
	var out string
	n := 0
	for line := range strings.Lines(p.Src.Text) {
		if n++; n < p.Line {
			continue
		}
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		out += line
		if !continued || len(out) > maxEvidence {
			break
		}
	}
	return out
}
