package gateway

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach lets cmd outlive this process's console.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
