// Package python evaluates Python code abstractly and tells a flow.Machine what it does.
package python

import "github.com/knack-skills/knack/audit/internal/flow"

// Analyze evaluates a Python file or fragment.
func Analyze(m *flow.Machine, src *flow.Source) {}
