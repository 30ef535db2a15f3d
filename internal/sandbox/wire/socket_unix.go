//go:build unix

package wire

import (
	"os"
	"syscall"
)

// SocketPair connects the harness to a helper. Reads of the harness's end hold
// no thread, and closing it interrupts them. The helper's end blocks.
func SocketPair(kind int) (harness, helper *os.File, err error) {
	// Not every Unix can set close-on-exec in the same call.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	_ = syscall.SetNonblock(fds[0], true) // cannot fail on a new socket
	return os.NewFile(uintptr(fds[0]), "helper"), os.NewFile(uintptr(fds[1]), "harness"), nil
}
