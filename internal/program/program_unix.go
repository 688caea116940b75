//go:build unix

package program

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

func checkOwner(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 && int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s must belong to you or to root", path)
	}
	// In a sticky folder, such as /tmp, nobody can replace another's file.
	if mode := info.Mode(); mode&0o022 != 0 && (!mode.IsDir() || mode&fs.ModeSticky == 0) {
		return fmt.Errorf("others can write to %s; run chmod go-w on it", path)
	}
	return nil
}

func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
