//go:build unix

package conformance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// expectation is the "want" sentence of a case.json, in a form that can be checked.
type expectation struct {
	// Output is matched as a loader case's expected.json is.
	Output any
	// Diagnostics must each be met by one in the output.
	Diagnostics []wantedDiagnostic
	// Offered are skills that the prompt catalog must hold.
	Offered []string
}

type wantedDiagnostic struct {
	Path     string   // a part of the path
	Line     int      // 0 for any
	Severity string   // a regular expression; empty for any
	Says     []string // regular expressions, each found in the message or the fix
}

type diagnostic struct {
	Severity, Code, Path, Message, Fix string
	Line                               int
}

func (w wantedDiagnostic) metBy(d diagnostic) bool {
	unsaid := func(pattern string) bool { return !regexp.MustCompile(pattern).MatchString(d.Message + "\n" + d.Fix) }
	return strings.Contains(d.Path, w.Path) && (w.Line == 0 || w.Line == d.Line) && d.Code != "" &&
		regexp.MustCompile(w.Severity).MatchString(d.Severity) && !slices.ContainsFunc(w.Says, unsaid)
}

func TestBetter(t *testing.T) {
	eachCase(t, "better", func(t *testing.T, c testCase) {
		var want expectation
		readJSON(t, filepath.Join(c.dir, "want.json"), &want)
		out := c.run(t, c.Args...)
		match(t, "", want.Output, decode[any](t, out))

		got := decode[struct{ Diagnostics []diagnostic }](t, out).Diagnostics
		for _, w := range want.Diagnostics {
			if !slices.ContainsFunc(got, w.metBy) {
				t.Errorf("no diagnostic like %+v in\n%+v", w, got)
			}
		}
		for _, name := range want.Offered {
			if prompt := string(c.run(t, "skills", "prompt")); !strings.Contains(prompt, fmt.Sprintf("<name>%s</name>", name)) {
				t.Errorf("the catalog lacks %s:\n%s", name, prompt)
			}
		}
	})
}
