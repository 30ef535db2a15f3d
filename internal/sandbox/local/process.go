package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/wire"
)

const (
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
	// patience bounds the wait after SIGKILL, which a process stuck in the
	// kernel can outlast.
	patience = 10 * time.Second
)

type process struct {
	tree Tree

	exited  chan struct{} // closed once code, wasLast and err are set
	code    int
	wasLast bool
	err     error

	done chan struct{} // closed once the tree is gone and its output written
}

func (b *box) Start(ctx context.Context, cmd sandbox.Cmd) (sandbox.Process, error) {
	return b.start(ctx, cmd, &b.processes)
}

func (b *box) start(ctx context.Context, cmd sandbox.Cmd, group *Group[*process]) (sandbox.Process, error) {
	if err := b.ready(ctx); err != nil {
		return nil, err
	}
	command, err := resolve(cmd, b.Layout().RunDir)
	if err != nil {
		return nil, err
	}
	if command.IDs, err = b.identify(ctx, cmd.User); err != nil {
		return nil, err
	}
	pipes, err := newStreams(cmd)
	if err != nil {
		return nil, err
	}
	tree, err := b.site.Launch(ctx, command, pipes.inner)
	closeAll(pipes.inner[:])
	if err != nil {
		closeAll(pipes.outer[:])
		return nil, err
	}
	pipes.pump(cmd)

	p := &process{tree: tree, exited: make(chan struct{}), done: make(chan struct{})}
	added := group.Add(p)
	go func() {
		p.watch(pipes)
		group.Remove(p)
	}()
	if !added {
		return nil, errors.Join(ErrClosed, p.stop(ctx))
	}
	return p, nil
}

// resolve checks cmd and fills in its defaults.
func resolve(cmd sandbox.Cmd, runDir string) (wire.Command, error) {
	if !filepath.IsAbs(cmd.Dir) {
		cmd.Dir = filepath.Join(runDir, cmd.Dir)
	}
	return CommandOf(cmd)
}

// CommandOf checks a Cmd whose Dir is absolute.
func CommandOf(cmd sandbox.Cmd) (wire.Command, error) {
	command := wire.Command{Args: cmd.Args, Dir: cmd.Dir, Env: lastOfEach(cmd.Env)}
	if len(cmd.Args) == 0 || cmd.Args[0] == "" {
		return command, fmt.Errorf("%w an empty command: %w", sandbox.ErrCannotStart, syscall.ENOENT)
	}
	hasNUL := func(s string) bool { return strings.Contains(s, "\x00") }
	if hasNUL(cmd.Dir) || slices.ContainsFunc(cmd.Args, hasNUL) || slices.ContainsFunc(cmd.Env, hasNUL) {
		return command, CannotRun(command, fmt.Errorf("it holds a NUL byte: %w", syscall.EINVAL))
	}
	return command, nil
}

// lastOfEach keeps the last setting of each variable. Programs disagree on
// which of several counts.
func lastOfEach(env []string) []string {
	kept := make([]string, 0, len(env))
	index := make(map[string]int, len(env))
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if i, seen := index[name]; seen && name != "" { // Windows has names like "=C:"
			kept[i] = variable
			continue
		}
		index[name] = len(kept)
		kept = append(kept, variable)
	}
	return kept
}

// CannotRun blames cmd's program for a failed start.
func CannotRun(cmd wire.Command, cause error) error {
	return fmt.Errorf("%w %q: %w", sandbox.ErrCannotStart, cmd.Args[0], cause)
}

// CannotEnter blames cmd's working folder for a failed start.
func CannotEnter(cmd wire.Command, cause error) error {
	return fmt.Errorf("%w in folder %q: %w", sandbox.ErrCannotStart, cmd.Dir, cause)
}

func (p *process) watch(pipes *streams) {
	p.code, p.wasLast, p.err = p.tree.WaitCommand()
	close(p.exited)
	p.tree.WaitAll()
	pipes.finish()
	close(p.done)
}

func (p *process) Wait(ctx context.Context) (int, error) {
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	select {
	case <-p.exited: // wins if both are ready
		return p.code, p.err
	default:
		return 0, ctx.Err()
	}
}

// isRunning reports whether the command or any descendant is.
func (p *process) isRunning() bool {
	select {
	case <-p.done:
		return false
	default:
	}
	select {
	case <-p.exited:
		return !p.wasLast
	default:
		return true
	}
}

func (p *process) stop(ctx context.Context) error {
	p.tree.Signal(wire.Terminate)
	select {
	case <-p.done:
		return nil
	case <-ctx.Done():
	case <-time.After(grace):
	}
	return p.kill()
}

func (p *process) kill() error {
	p.tree.Signal(wire.Kill)
	select {
	case <-p.done:
		return nil
	case <-time.After(patience):
		return fmt.Errorf("a process or its output was still there %v after SIGKILL", patience)
	}
}
