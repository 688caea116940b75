package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableColor asks the console to interpret escape sequences.
func enableColor(f *os.File) bool {
	var mode uint32
	console := windows.Handle(f.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
