//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock can allow a port, but only on every host. So in the Landlock tier a
// command never connects by itself: the helper looks at the address, and if it
// is the proxy's, connects a new socket and puts it in place of the command's.
// Changing the address after that look gains nothing.

// These are the structs of seccomp_unotify(2).
type (
	notification struct {
		id   uint64
		pid  uint32
		_    [20]byte // flags, call, architecture, instruction pointer
		args [6]uint64
	}
	response struct {
		id    uint64
		_     int64 // the value returned
		errno int32
		_     uint32 // flags
	}
	addedFile struct {
		id                           uint64
		flags, source, fd, fileFlags uint32
	}
)

func ioctl[T any](fd, request uintptr, arg *T) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(arg)))
	return errno
}

func answerConnects(listener uintptr, port int) {
	defer unix.Close(int(listener)) // after which connect fails
	for {
		poll := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(poll, -1); err != nil {
			continue
		} else if poll[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) != 0 {
			continue // the caller was interrupted
		}
		answer := response{id: n.id}
		if !n.asksFor(port) || !n.connect(listener, port) {
			answer.errno = -int32(unix.EACCES)
		}
		_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &answer) // the caller may be gone
	}
}

// asksFor reports whether the call's address is that port on 127.0.0.1.
func (n *notification) asksFor(port int) bool {
	var raw [unix.SizeofSockaddrInet6]byte
	size := min(int(uint32(n.args[2])), len(raw))
	local := []unix.Iovec{{Base: &raw[0], Len: uint64(size)}}
	if _, err := unix.ProcessVMReadv(int(n.pid), local, []unix.RemoteIovec{{Base: uintptr(n.args[1]), Len: size}}, 0); err != nil {
		return false
	}
	var addr netip.Addr
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		addr = netip.AddrFrom4([4]byte(raw[4:]))
	case unix.AF_INET6:
		addr = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	return addr == netip.AddrFrom4(loopback(port).Addr) && int(binary.BigEndian.Uint16(raw[2:])) == port
}

func (n *notification) connect(listener uintptr, port int) bool {
	fd := uint32(n.args[0])
	info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", n.pid, fd))
	if err != nil {
		return false
	}
	_, field, _ := strings.Cut(string(info), "flags:")
	var flags uint32
	if _, err := fmt.Sscanf(field, "%o", &flags); err != nil {
		return false
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(socket)
	if unix.Connect(socket, loopback(port)) != nil || unix.SetNonblock(socket, flags&unix.O_NONBLOCK != 0) != nil {
		return false
	}
	_ = unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) // the command may have set it on its own socket
	added := addedFile{id: n.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, source: uint32(socket), fd: fd, fileFlags: flags & unix.O_CLOEXEC}
	return ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &added) == 0
}
