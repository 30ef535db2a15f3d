//go:build unix

package helper

import (
	"errors"
	"os"
	"syscall"
	"time"

	"agentbench/internal/sandbox/wire"
)

// sweepInterval paces the hunt for processes that fork as they are killed.
const sweepInterval = 10 * time.Millisecond

// supervise starts the harness's command, and returns when it has no
// descendant left. Reports fail only if the harness is gone, which obey sees.
func supervise(harness *os.File) {
	cmd, err := wire.ReadCommand(harness)
	if err != nil {
		return
	}
	pid, report := start(cmd)
	_ = report.Write(harness)
	if report.Event != wire.Started {
		return
	}
	// Only the command's tree may hold the pipes, so that their ends are seen.
	os.Stdin.Close()
	os.Stdout.Close()
	os.Stderr.Close()

	go obey(harness, pid)
	reap(harness, pid)
	awaitStrays(pid)
}

func start(cmd wire.Command) (pid int, report wire.Report) {
	if err := adoptOrphans(); err != nil {
		return 0, failure(wire.HelperFailed, err)
	}
	if err := syscall.Chdir(cmd.Dir); err != nil {
		return 0, failure(wire.BadDir, err)
	}
	attr := &syscall.ProcAttr{Env: cmd.Env, Files: []uintptr{0, 1, 2}, Sys: commandAttributes()}
	var cause error = syscall.ENOENT
	for _, file := range cmd.Candidates() {
		if _, err := os.Stat(file); errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		if pid, cause = syscall.ForkExec(file, cmd.Args, attr); cause == nil {
			return pid, wire.Report{Event: wire.Started}
		}
		if !errors.Is(cause, syscall.EACCES) && !errors.Is(cause, syscall.ENOENT) {
			break
		}
	}
	return 0, failure(wire.BadProgram, cause)
}

func failure(event wire.Event, err error) wire.Report {
	errno := syscall.EINVAL
	errors.As(err, &errno)
	return wire.Report{Event: event, Value: uint32(errno)}
}

func obey(harness *os.File, command int) {
	order := make([]byte, 1)
	for {
		if _, err := harness.Read(order); err != nil || wire.Order(order[0]) != wire.Terminate {
			break
		}
		signalTree(command, syscall.SIGTERM, syscall.SIGCONT)
	}
	for {
		signalTree(command, syscall.SIGKILL)
		time.Sleep(sweepInterval)
	}
}

// reap collects children until there are none.
func reap(harness *os.File, command int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == command {
			_ = wire.Report{Event: wire.Exited, Value: exitCode(status)}.Write(harness)
			command = 0 // its number may be used again
		}
	}
}

func exitCode(status syscall.WaitStatus) uint32 {
	if status.Signaled() {
		return 128 + uint32(status.Signal())
	}
	return uint32(status.ExitStatus())
}
