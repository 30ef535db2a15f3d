//go:build unix

package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"agentbench/internal/sandbox/host/helper"
	"agentbench/internal/sandbox/local"
	"agentbench/internal/sandbox/wire"
)

// A janitor is the process that removes a yard if the harness is killed. It
// acts when the harness and every supervisor have let go of its leash.
type janitor struct {
	process *exec.Cmd
	leash   *os.File
}

func startJanitor(dir string) (*janitor, error) {
	collar, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer collar.Close()
	process, err := startHelper([]string{helper.Janitor, dir}, [3]*os.File{collar})
	if err != nil {
		leash.Close()
		return nil, err
	}
	return &janitor{process, leash}, nil
}

func (j *janitor) dismiss() {
	end(j.process)
	j.leash.Close()
}

// A supervised Tree has a supervisor process to collect when it ends.
type supervised struct {
	local.Tree
	supervisor *exec.Cmd
}

func (s *site) Launch(ctx context.Context, cmd wire.Command, stdio [3]*os.File) (local.Tree, error) {
	ours, theirs, err := wire.SocketPair(syscall.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	supervisor, err := startHelper([]string{helper.Supervisor}, stdio, theirs, s.yard.janitor.leash)
	theirs.Close()
	if err != nil {
		ours.Close()
		return nil, err
	}
	tree, err := local.Delegate(ctx, ours, cmd)
	if err != nil {
		// Not killed: it may have started the command, and must end that first.
		_ = supervisor.Wait()
		return nil, err
	}
	return supervised{tree, supervisor}, nil
}

func (s supervised) WaitAll() {
	s.Tree.WaitAll()
	end(s.supervisor)
}

// startHelper runs our own executable in a new session, out of Ctrl-C's reach.
func startHelper(args []string, stdio [3]*os.File, extra ...*os.File) (*exec.Cmd, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: self, Args: args, Env: []string{}, Dir: "/", ExtraFiles: extra,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	connect(cmd, stdio)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", args[0], err)
	}
	return cmd, nil
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still there if the file is replaced
	}
	return os.Executable()
}

// end collects a helper that has no more work, however it ends.
func end(process *exec.Cmd) {
	_ = process.Process.Kill()
	_ = process.Wait()
}
