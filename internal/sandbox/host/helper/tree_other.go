//go:build unix && !linux

package helper

import (
	"syscall"
	"time"
)

// adoptOrphans cannot be done here, so a tree is the command's process group.
func adoptOrphans() error { return nil }

func commandAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

// awaitStrays waits for members of the group that are not our children.
func awaitStrays(command int) {
	for syscall.Kill(-command, 0) == nil {
		time.Sleep(sweepInterval)
	}
}

func signalTree(command int, signals ...syscall.Signal) {
	for _, sig := range signals {
		_ = syscall.Kill(-command, sig) // it may have just ended
	}
}
