package source

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach takes the console away, which ssh would open to ask a question whatever its input is.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
