package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// namespaces starts a process as the same user, with the privileges to build a root.
func namespaces() *syscall.SysProcAttr {
	uid, gid := os.Geteuid(), os.Getegid()
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP},
	}
}

func deviceFiles() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
}

// stage is where the new root is put together, in the helper's own mount namespace.
const stage = "/tmp"

const inert = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV

// buildRoot replaces the root with one that holds only the plan's mounts.
func buildRoot(plan []mount) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	// Take hold of the host's files before the stage covers some of them.
	trees := make([]int, len(plan))
	for i, m := range plan {
		var err error
		switch m.Kind {
		case bindRead:
			trees[i], err = cloneTree(m.Path, inert|unix.MOUNT_ATTR_RDONLY)
		case bindWrite:
			trees[i], err = cloneTree(m.Path, inert)
		case hideFile: // a device that may not be opened
			trees[i], err = cloneTree("/dev/null", inert|unix.MOUNT_ATTR_RDONLY)
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", m.Path, err)
		}
	}
	if err := mountTemp(stage); err != nil {
		return fmt.Errorf("mount the root: %w", err)
	}
	sealed, parent := []string{stage}, ""
	for i, m := range plan {
		at := filepath.Join(stage, m.Path)
		var err error
		if filepath.Dir(at) != parent { // most steps share one with the last
			parent = filepath.Dir(at)
			err = os.MkdirAll(parent, 0o755)
		}
		if err == nil {
			err = m.apply(at, trees[i])
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", m.Path, err)
		}
		if m.Kind == hideDir || m.Kind == devices {
			sealed = append(sealed, at)
		}
	}
	if plan[0].Path == "/" && plan[0].Kind == bindWrite {
		sealed = sealed[1:]
	}
	for _, at := range sealed {
		if err := unix.MountSetattr(unix.AT_FDCWD, at, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("make %s read-only: %w", at, err)
		}
	}
	err := unix.Chdir(stage)
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH)
	}
	if err != nil {
		return fmt.Errorf("enter the root: %w", err)
	}
	return nil
}

func (m mount) apply(at string, tree int) error {
	switch m.Kind {
	case symlink:
		return os.Symlink(m.Target, at)
	case bindRead, bindWrite, hideFile:
		return attach(tree, at)
	}
	if err := os.MkdirAll(at, 0o755); err != nil {
		return err
	}
	switch m.Kind {
	case processes: // read-only, since root needs no capability to write /proc/sys
		return unix.Mount("proc", at, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC|unix.MS_RDONLY, "")
	case devices:
		return mountDevices(at)
	}
	return mountTemp(at)
}

func mountTemp(at string) error {
	return unix.Mount("tmpfs", at, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
}

func mountDevices(at string) error {
	if err := mountTemp(at); err != nil {
		return err
	}
	files := map[string]string{}
	for _, path := range deviceFiles() {
		files[filepath.Base(path)] = path
	}
	for fd := range 3 { // for ttyname to find
		if path, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)); err == nil && term.IsTerminal(fd) {
			files["console"] = path
		}
	}
	for name, path := range files {
		tree, err := cloneTree(path, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_RDONLY)
		if err == nil {
			err = attach(tree, filepath.Join(at, name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(
		os.Symlink("/proc/self/fd", at+"/fd"),
		os.Symlink("/proc/self/fd/0", at+"/stdin"),
		os.Symlink("/proc/self/fd/1", at+"/stdout"),
		os.Symlink("/proc/self/fd/2", at+"/stderr"),
		os.Symlink("pts/ptmx", at+"/ptmx"),
		os.Mkdir(at+"/pts", 0o755),
		unix.Mount("devpts", at+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"),
	)
}

// openResolved opens a path that had no links in it when it was planned, and
// fails if another command has put one there since.
func openResolved(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// cloneTree returns a detached copy of the mounts at path, with attrs set on them all.
func cloneTree(path string, attrs uint64) (int, error) {
	fd, err := openResolved(path)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	tree, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return 0, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attrs})
}

// attach mounts tree at a path, which it makes if need be, and closes it.
func attach(tree int, at string) error {
	defer unix.Close(tree)
	fd, err := openResolved(at)
	if errors.Is(err, fs.ErrNotExist) {
		var stat unix.Stat_t
		if err = unix.Fstat(tree, &stat); err == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = unix.Mkdir(at, 0o755)
		} else if err == nil {
			err = unix.Mknod(at, unix.S_IFREG|0o644, 0)
		}
		if err == nil {
			fd, err = openResolved(at)
		}
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.MoveMount(tree, "", fd, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// pinLinks mounts each symbolic link on itself, so that it cannot be replaced.
// Bubblewrap has no option for that, so the calling thread does it in a mount namespace of its own.
func pinLinks(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("protect the link %s: %w", paths[0], err)
	}
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err == nil {
			itself := "/proc/thread-self/fd/" + strconv.Itoa(fd)
			err = unix.Mount(itself, itself, "", unix.MS_BIND, "")
			unix.Close(fd)
		}
		if err != nil {
			return fmt.Errorf("protect the link %s: %w", path, err)
		}
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
