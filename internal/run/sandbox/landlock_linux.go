package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock's ABI that brought what is used here.
const (
	abiRefer      = 2
	abiTruncate   = 3
	abiTCP        = 4
	abiScopes     = 6
	abiUnixSocket = 9
)

const (
	listRights  = unix.LANDLOCK_ACCESS_FS_READ_DIR
	readRights  = listRights | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	alterRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeRights = readRights | alterRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	fileRights = alterRights | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
)

// A rule grants rights at a path and below.
type rule struct {
	Path   string
	Rights uint64
}

func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

// mountRules says again what the mounts allow, for a root built from them.
func mountRules(plan []mount) []rule {
	rules := []rule{{"/", readRights}}
	for _, m := range plan {
		switch m.Kind {
		case bindWrite, scratch:
			rules = append(rules, rule{m.Path, writeRights})
		case devices:
			rules = append(rules, rule{m.Path, alterRights})
		}
	}
	return rules
}

// hostRules confines a command that sees the host's own root. A rule cannot
// have exceptions, so a folder with one inside is granted entry by entry.
func hostRules(v *view, temp string) []rule {
	rules := []rule{{"/proc", readRights}}
	if temp, err := filepath.EvalSymlinks(temp); err == nil {
		rules = append(rules, rule{temp, writeRights})
	}
	for _, path := range deviceFiles() {
		rules = append(rules, rule{path, fileRights})
	}
	limits := slices.Concat(v.hidden, v.readOnly)
	var grant func(path string, level access, rights uint64)
	grant = func(path string, level access, rights uint64) {
		if v.access(path) < level {
			return
		}
		limited := func(limit string) bool { return within(path, limit) && v.access(limit) < level }
		pinned := func(link string) bool { return level == writeAccess && within(path, link) }
		if !slices.ContainsFunc(limits, limited) && !slices.ContainsFunc(v.pinLinks, pinned) {
			rules = append(rules, rule{path, rights})
			return
		}
		rules = append(rules, rule{path, listRights})
		entries, _ := os.ReadDir(path) // what cannot be listed is not granted
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				grant(filepath.Join(path, entry.Name()), level, rights)
			}
		}
	}
	for _, path := range sortedSet(slices.Concat(v.read, v.own)) {
		grant(path, readAccess, readRights)
	}
	for _, path := range v.own {
		grant(path, writeAccess, writeRights)
	}
	return rules
}

// applyLandlock confines the calling thread to rules. Where the ABI allows, it
// also cuts off outside processes and their sockets, and with hostNetwork, TCP.
func applyLandlock(abi int, rules []rule, hostNetwork bool) error {
	if abi < abiRefer && !hostNetwork {
		return nil // it would forbid moving a file between folders, and the mounts suffice
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: writeRights | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK}
	if abi < abiRefer {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi < abiTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= abiTCP && hostNetwork {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= abiUnixSocket { // never granted, which leaves the sockets made inside
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))

	for _, r := range rules {
		fd, err := unix.Open(r.Path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			continue // gone or out of reach: one grant fewer
		}
		err = addRule(ruleset, fd, r.Rights&attr.Handled_access_fs)
		unix.Close(fd)
		if err != nil {
			return fmt.Errorf("%s: %w", r.Path, err)
		}
	}
	allowStreams(ruleset, attr.Handled_access_fs)
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allowStreams lets /dev/stdout and its kin be opened again, as they were opened first.
func allowStreams(ruleset uintptr, handled uint64) {
	for fd := range 3 {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		info, statErr := os.Stat("/proc/self/fd/" + strconv.Itoa(fd))
		if errors.Join(err, statErr) != nil || info.IsDir() {
			continue
		}
		var rights uint64
		if flags&unix.O_ACCMODE != unix.O_WRONLY {
			rights |= unix.LANDLOCK_ACCESS_FS_READ_FILE
		}
		if flags&unix.O_ACCMODE != unix.O_RDONLY {
			rights |= alterRights
		}
		_ = addRule(ruleset, fd, rights&handled) // a pipe takes no rule, and needs none
	}
}

func addRule(ruleset uintptr, fd int, rights uint64) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if rights == 0 {
		return nil
	}
	beneath := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&beneath)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
