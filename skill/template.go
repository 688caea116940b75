package skill

import (
	"cmp"
	"fmt"

	"github.com/knack-skills/knack/internal/text"
)

// Template returns the skill file that a new skill starts from.
func Template(name, description string) []byte {
	description = cmp.Or(text.Line(description), "Say in one line what this skill does and when to use it.")
	return fmt.Appendf(nil, `---
name: %s
description: %s
---

# %s

Use this when the user asks for ...

1. Write each step as an instruction to the agent.
2. Say what a good result looks like, and what to do when a step fails.
`, encodeScalar(newString(name)), encodeScalar(newString(description)), name)
}
