package host

import (
	"os"
	"os/exec"
)

// connect gives cmd its streams. A nil file must not become a non-nil interface.
func connect(cmd *exec.Cmd, stdio [3]*os.File) {
	if stdio[0] != nil {
		cmd.Stdin = stdio[0]
	}
	if stdio[1] != nil {
		cmd.Stdout = stdio[1]
	}
	if stdio[2] != nil {
		cmd.Stderr = stdio[2]
	}
}
