//go:build amd64 || arm64

package sandbox

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A test looks at the low half of one argument of a system call, which is all
// that the kernel reads of those tested here.
type test struct {
	arg   uint32
	mask  uint32
	value uint32
	equal bool
}

func is(arg, value uint32) test    { return test{arg, ^uint32(0), value, true} }
func isNot(arg, value uint32) test { return test{arg, ^uint32(0), value, false} }
func has(arg, bits uint32) test    { return test{arg, bits, 0, false} }

// notType tests the type of a socket, apart from its flags.
func notType(kind uint32) test { return test{1, 0xf, kind, false} }

// A filter is a seccomp program. The first rule that matches decides.
type filter []unix.SockFilter

// Offsets in struct seccomp_data.
const (
	callOffset = 0
	archOffset = 4
	argsOffset = 16
)

const (
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS) // programs fall back to an older call
	barred = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
)

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// on takes action on a call for which all tests hold.
func (f *filter) on(call, action uint32, tests ...test) {
	const jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	rule := filter{verdict(action)}
	for _, t := range slices.Backward(tests) {
		jump := unix.SockFilter{Code: jumpIfEqual, K: t.value, Jt: uint8(len(rule))}
		if t.equal {
			jump.Jt, jump.Jf = 0, jump.Jt
		}
		rule = append(filter{load(argsOffset + 8*t.arg), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask}, jump}, rule...)
	}
	*f = append(append(*f, load(callOffset), unix.SockFilter{Code: jumpIfEqual, K: call, Jf: uint8(len(rule))}), rule...)
}

func newFilter(abi int, hostNetwork, proxy bool) filter {
	arch := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		arch = unix.AUDIT_ARCH_AARCH64
	}
	// The 32-bit and x32 calls have other numbers, which the rules would miss.
	const x32 = 0x40000000
	f := filter{
		load(archOffset), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: arch, Jt: 1}, verdict(unix.SECCOMP_RET_KILL_PROCESS),
		load(callOffset), {Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32, Jf: 1}, verdict(absent),
	}
	f.on(unix.SYS_IOCTL, refuse, is(1, unix.TIOCSTI))
	f.on(unix.SYS_IOCTL, refuse, is(1, unix.TIOCLINUX))
	f.on(unix.SYS_UNSHARE, refuse, has(0, unix.CLONE_NEWUSER))
	f.on(unix.SYS_CLONE, refuse, has(0, unix.CLONE_NEWUSER))
	// The first two take their arguments from memory, out of a filter's sight. The keyrings are the user's.
	for _, call := range []uint32{unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY} {
		f.on(call, absent)
	}
	for _, call := range []uint32{unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG} {
		f.on(call, refuse)
	}

	families := []test{isNot(0, unix.AF_INET), isNot(0, unix.AF_INET6)}
	if !hostNetwork {
		families = append(families, isNot(0, unix.AF_NETLINK))
	}
	if abi >= abiUnixSocket && !hostNetwork {
		families = append(families, isNot(0, unix.AF_UNIX))
	} else { // one of a datagram pair can still send to any address
		f.on(unix.SYS_SOCKETPAIR, barred, notType(unix.SOCK_STREAM), notType(unix.SOCK_SEQPACKET))
	}
	f.on(unix.SYS_SOCKET, barred, families...)
	f.on(unix.SYS_SOCKETPAIR, barred, isNot(0, unix.AF_UNIX))
	if hostNetwork {
		f.standInForNamespaces(abi, proxy)
	}
	return append(f, verdict(unix.SECCOMP_RET_ALLOW))
}

// standInForNamespaces shuts the host's network, IPC objects and process limits.
func (f *filter) standInForNamespaces(abi int, proxy bool) {
	f.on(unix.SYS_SOCKET, barred, notType(unix.SOCK_STREAM))
	f.on(unix.SYS_SOCKET, barred, isNot(2, 0), isNot(2, unix.IPPROTO_TCP))
	if proxy {
		f.on(unix.SYS_CONNECT, unix.SECCOMP_RET_USER_NOTIF)
	}
	// Fast Open connects without connect.
	f.on(unix.SYS_SENDTO, barred, has(3, unix.MSG_FASTOPEN))
	f.on(unix.SYS_SENDMSG, barred, has(2, unix.MSG_FASTOPEN))
	f.on(unix.SYS_SENDMMSG, barred, has(3, unix.MSG_FASTOPEN))
	for _, call := range []uint32{
		unix.SYS_CONNECT, unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
	} {
		f.on(call, barred)
	}
	f.on(unix.SYS_PRLIMIT64, refuse, isNot(0, 0))
	if abi < abiTruncate {
		f.on(unix.SYS_TRUNCATE, barred)
	}
}

// applySeccomp filters the calling thread's system calls. On the host's
// network, connections to the proxy's port, if not 0, are made for it.
func applySeccomp(abi int, hostNetwork bool, port int) error {
	f := newFilter(abi, hostNetwork, port != 0)
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	var flags uintptr
	if hostNetwork && port != 0 {
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	if flags != 0 {
		go answerConnects(listener, port) // on another thread, which is not confined
	}
	return nil
}
