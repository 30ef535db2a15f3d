//go:build linux && !amd64

package spawner

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// vfork returns the child's id, 0 in the child, or a negated errno. Without
// assembly it is a plain fork, which is only slower.
//
//go:nosplit
//go:norace
func vfork() uintptr {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if errno != 0 {
		return -uintptr(errno)
	}
	return pid
}
