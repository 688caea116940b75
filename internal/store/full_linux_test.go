package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// TestFullDisk gives an update one more page of room at a time, so that each of its writes fails once.
func TestFullDisk(t *testing.T) {
	const inNamespace = "KNACK_STORE_TEST_NAMESPACE"
	if os.Getenv(inNamespace) == "" { // in its own namespace, the mount needs no root and cannot outlive the test
		cmd := exec.Command(os.Args[0], "-test.run=^TestFullDisk$", "-test.v")
		cmd.Env = append(os.Environ(), inNamespace+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}}
		out, err := cmd.CombinedOutput()
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			t.Fatalf("%s", out)
		} else if err != nil || bytes.Contains(out, []byte("--- SKIP")) {
			t.Skipf("no tmpfs can be mounted here: %v %s", err, out)
		}
		t.Logf("%s", out)
		return
	}
	home := t.TempDir()
	if err := syscall.Mount("tmpfs", home, "tmpfs", 0, "size=4m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(home, 0)) })
	s := open(t, home)
	put(t, s, "demo", "0")
	write(t, put(t, s, "demo", "1").Record.Dir, ".env", "KEY=1")
	before := contents(t, home)
	for pages := 0; ; pages++ {
		var disk syscall.Statfs_t
		must(t, syscall.Statfs(home, &disk))
		size := (int(disk.Blocks-disk.Bfree) + pages) * os.Getpagesize()
		must(t, syscall.Mount("", home, "", syscall.MS_REMOUNT, fmt.Sprint("size=", size)))
		_, err := update(s, "demo", "2", false)
		if err == nil {
			t.Logf("%d attempts met a full disk", pages)
			equal(t, "attempts that failed are over 10", pages > 10, true)
			break
		} else if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		equal(t, "after "+err.Error(), contents(t, home), before)
	}
	equal(t, "version", whole(t, s, "demo"), "2")
}
