package docker

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentbench/internal/text"
)

// callTimeout bounds every call but builds, pulls and the wait for services.
const callTimeout = 2 * time.Minute

// A command is the docker or Compose program, with its environment.
type command struct {
	path string
	env  []string
}

func (c command) prepare(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Env = c.env
	cmd.WaitDelay = time.Second
	detach(cmd)
	return cmd
}

// output makes a short call and returns what it printed.
func (c command) output(ctx context.Context, args ...string) (string, error) {
	return c.filter(ctx, nil, args...)
}

// filter is output with input.
func (c command) filter(ctx context.Context, input []byte, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("no answer within %v", callTimeout))
	defer cancel()
	var stdout strings.Builder
	var stderr tail
	cmd := c.prepare(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return "", fmt.Errorf("%s: %w", filepath.Base(c.path), context.Cause(ctx))
		}
		return "", fmt.Errorf("%s: %s", filepath.Base(c.path), cmp.Or(stderr.String(), err.Error()))
	}
	return stdout.String(), nil
}

// stream makes a long call, whose output goes to log. Its error quotes the end of that.
func (c command) stream(ctx context.Context, stdin io.Reader, log io.Writer, args ...string) error {
	end := &tail{also: log}
	cmd := c.prepare(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, end, end
	if err := cmd.Run(); err != nil {
		return end.explain(cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

const (
	tailBytes = 4096
	tailLines = 20
)

// A tail keeps the end of a program's output.
type tail struct {
	// also, if set, gets all of it. Its faults are not the program's.
	also io.Writer

	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.also != nil {
		_, _ = t.also.Write(p)
	}
	t.kept = append(t.kept, p[max(0, len(p)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

// String returns the last lines, safe to show.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The legacy builder colours what a step writes to stderr.
	plain := strings.NewReplacer("\x1b[91m", "", "\x1b[0m", "", "\r", "").Replace(string(t.kept))
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(plain), "\n"), isChatter)
	return text.Inert(strings.Join(lines[max(0, len(lines)-tailLines):], "\n"))
}

// isChatter knows the lines of the legacy builder that say nothing of a failure.
func isChatter(line string) bool {
	starts := []string{"--->", "Removing intermediate", "Sending build context", "DEPRECATED:", "Install the buildx", "https://docs.docker.com/go/buildx"}
	line = strings.TrimSpace(line)
	return line == "" || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (t *tail) explain(err error) error {
	end := t.String()
	if end == "" {
		return err
	}
	return fmt.Errorf("%w; the output ended:\n  %s", err, strings.ReplaceAll(end, "\n", "\n  "))
}
