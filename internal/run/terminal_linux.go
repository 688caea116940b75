package run

import (
	"os"
	"syscall"

	"github.com/knack-skills/knack/internal/run/sandbox"
)

// sharesTerminal reports whether an unconfined command stays in this process group, where
// it can prompt on /dev/tty and be suspended. Only its tag then tells its children.
func sharesTerminal(c sandbox.Command) bool { return c.OnTerminal() }

func sentByTerminal(c sandbox.Command, sig os.Signal) bool {
	number, ok := sig.(syscall.Signal)
	return ok && c.SentByTerminal(number)
}
