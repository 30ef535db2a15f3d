//go:build unix

package docker

import (
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from cmd, for the harness ends containers in its own order.
// Cancelling also ends the plug-in that cmd may have started, such as buildx.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
