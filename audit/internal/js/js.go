// Package js is the auditor's front end for JavaScript and TypeScript.
package js

import "github.com/knack-skills/knack/audit/internal/flow"

// Analyze tells m what the code in src does.
func Analyze(m *flow.Machine, src *flow.Source) {}
