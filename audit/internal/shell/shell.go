// Package shell is the auditor's front end for shell code, and knows what common programs do.
package shell

import "github.com/knack-skills/knack/audit/internal/flow"

// Analyze tells m what the shell code in src does.
func Analyze(m *flow.Machine, src *flow.Source) {}

// Command tells m what running argv does, and returns its output.
func Command(m *flow.Machine, at flow.Pos, argv []flow.Value, stdin flow.Value) flow.Value {
	return flow.Unknown()
}
