// Package powershell evaluates PowerShell and batch code abstractly and tells a flow.Machine what it does.
package powershell

import "github.com/knack-skills/knack/audit/internal/flow"

// Analyze evaluates a PowerShell or batch file or fragment.
func Analyze(m *flow.Machine, src *flow.Source) {}
