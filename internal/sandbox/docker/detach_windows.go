package docker

import (
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from cmd, for the harness ends containers in its own order.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
