package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// keptStderr is how much of a program's last words is kept, in bytes.
const keptStderr = 4096

// A program is a command on the host, run to its end within limits, with no
// shell and no terminal.
type program struct {
	path      string
	args, env []string
	stdin     []byte
	timeout   time.Duration
	maxOutput int
}

// run returns the end of stderr even with an error.
func (p program) run(ctx context.Context) (stdout []byte, stderr string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("no answer within %v", p.timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var last tail
	output := capped{limit: p.maxOutput, exceeded: stop}
	cmd := exec.CommandContext(ctx, p.path, p.args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append([]string{}, p.env...), bytes.NewReader(p.stdin), &output, &last
	// A child left in the background may hold the pipes open.
	cmd.WaitDelay = time.Second
	detach(cmd)
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return output.data, string(last), err
}

type capped struct {
	data     []byte
	limit    int
	exceeded func(error)
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > c.limit {
		err := fmt.Errorf("more than %d MiB of output", c.limit>>20)
		c.exceeded(err)
		return 0, err
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptStderr):]
	return len(p), nil
}
