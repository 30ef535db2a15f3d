//go:build unix

package helper

import (
	"io"
	"os"
	"os/signal"
	"syscall"
)

// These values of os.Args[0] select a helper.
const (
	// Janitor removes the folder that its argument names when its input ends.
	Janitor = "agentbench-janitor"
	// Supervisor runs one command on its own streams, and speaks package wire
	// on descriptor 3. It holds descriptor 4 open until no process is left.
	Supervisor = "agentbench-supervisor"
)

func init() {
	switch {
	case len(os.Args) == 2 && os.Args[0] == Janitor:
		surviveSignals()
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = RemoveTree(os.Args[1]) // nobody is left to tell
	case len(os.Args) == 1 && os.Args[0] == Supervisor:
		surviveSignals()
		syscall.CloseOnExec(3)
		syscall.CloseOnExec(4)
		supervise(os.NewFile(3, "harness"))
	default:
		return
	}
	syscall.Exit(0) // os.Exit would run the hooks of race and coverage builds
}

// surviveSignals catches rather than ignores, which a command would inherit.
func surviveSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
}
