package cli

import (
	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/text"
)

// printTier is what `skills check` says of the sandbox.
func printTier(out *stream, c run.Tier) {
	switch {
	case c.Problem != "":
		out.printf("%s Sandbox: none, so confined skills cannot run: %s\n", out.paint(red, "✗"), text.Line(c.Problem))
	case c.Mode == run.ModeOff:
		out.printf("%s Sandbox: off (%s is \"off\"), so no skill is confined\n", out.paint(yellow, "✗"), text.Line(c.ModeFrom))
	case c.Mode != "":
		out.printf("Sandbox: %s, for every skill\n", text.Line(c.Name))
	default:
		out.printf("Sandbox: %s, for installed and Workshop skills and those that ask\n", text.Line(c.Name))
	}
	for _, gap := range c.Gaps {
		out.printf("  limit: %s\n", text.Line(gap))
	}
}
