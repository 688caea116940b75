//go:build unix

package source

import (
	"os/exec"
	"syscall"
)

// detach takes the terminal away, which ssh would open to ask a question whatever its input is.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
