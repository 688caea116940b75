package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
)

// bubblewrapCommand has bwrap build the plan and start the helper in it. The
// command and its environment reach the helper in its orders, not through bwrap.
func bubblewrapCommand(bwrap string, o orders) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"--unshare-user-try", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--as-pid-1", "--cap-drop", "ALL"}
	if len(o.PinLinks) > 0 {
		args = append(args, "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SETPCAP") // the helper drops them
	}
	var seal []string
	if o.Mounts[0].Path != "/" {
		seal = []string{"--remount-ro", "/"}
	}
	helper := filepath.Join("/dev/.knack", filepath.Base(os.Args[0]))
	for _, m := range o.Mounts {
		switch m.Kind {
		case bindRead:
			args = append(args, "--ro-bind", m.Path, m.Path)
		case bindWrite:
			args = append(args, "--bind", m.Path, m.Path)
		case hideFile:
			args = append(args, "--ro-bind", "/dev/null", m.Path)
		case scratch, hideDir:
			args = append(args, "--tmpfs", m.Path)
		case devices:
			args = append(args, "--dev", m.Path, "--ro-bind", program, helper)
		case processes:
			args = append(args, "--proc", m.Path)
		case symlink:
			args = append(args, "--symlink", m.Target, m.Path)
		}
		if m.Kind == hideDir || m.Kind == devices || m.Kind == processes {
			seal = append(seal, "--remount-ro", m.Path)
		}
	}
	return exec.Command(bwrap, append(append(args, seal...), "--", helper, helperArg)...), nil
}
