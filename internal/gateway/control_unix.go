//go:build !windows

package gateway

import (
	"os/exec"
	"syscall"
)

// detach lets cmd outlive this process's terminal.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
