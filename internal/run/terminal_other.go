//go:build !linux

package run

import (
	"os"

	"github.com/knack-skills/knack/internal/run/sandbox"
)

// sharesTerminal is false, since here only a process group tells a command's children.
func sharesTerminal(sandbox.Command) bool { return false }

func sentByTerminal(sandbox.Command, os.Signal) bool { return false }
