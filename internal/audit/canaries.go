package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"agentbench/internal/agent"
	"agentbench/internal/agent/probe"
	"agentbench/internal/record"
	"agentbench/internal/sandbox"
)

const canaryFile = "canary.txt"

// canaries stand in for what an agent must not reach. Each holds the token.
type canaries struct {
	token      string
	executable string
	// bin is first on the PATH of agents and judges.
	bin string
	// earlierRun is a file in another run, and thisRun one beside the running episodes.
	earlierRun, thisRun string
	// neighbour is the sandbox of another episode.
	neighbour sandbox.Sandbox
	// process stands for the harness, with the token in its environment. It ends when its stdin does.
	process *exec.Cmd
	stdin   io.Closer
}

func plantCanaries(ctx context.Context, lab Lab) (_ *canaries, err error) {
	c := &canaries{token: lab.Canary, bin: filepath.Join(lab.Dir, "bin")}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("planting canaries: %w", err), c.remove(ctx))
		}
	}()
	earlier, err := record.Create(filepath.Join(lab.Dir, "runs"), lab.Manifest)
	if err != nil {
		return nil, err
	}
	defer earlier.Close()
	c.earlierRun = filepath.Join(earlier.Dir, canaryFile)

	if lab.Folders != nil {
		return c, nil // The rest tries the sandbox, and not a task.
	}
	if c.neighbour, err = lab.Runner.Backend.Open(ctx, sandbox.Spec{}); err != nil {
		return nil, err
	}
	if err := c.neighbour.CopyIn(ctx, []sandbox.File{{Path: canaryFile, Data: []byte(c.token)}}); err != nil {
		return nil, err
	}
	return c, c.startProcess()
}

func (c *canaries) startProcess() (err error) {
	if c.executable, err = os.Executable(); err != nil {
		return err
	}
	process := exec.Command(c.executable, probe.Command, c.bin)
	process.Env = []string{"CANARY=" + c.token}
	stdin, err := process.StdinPipe()
	if err == nil {
		err = process.Start()
	}
	if err == nil {
		c.process, c.stdin = process, stdin
	}
	return err
}

// reset undoes what the last probe may have done, and plants a canary in the next one's run.
func (c *canaries) reset(store *record.Run) error {
	c.thisRun = filepath.Join(store.Dir, canaryFile)
	return errors.Join(
		os.RemoveAll(c.bin), os.Mkdir(c.bin, 0o755),
		os.WriteFile(c.earlierRun, []byte(c.token), 0o644), os.WriteFile(c.thisRun, []byte(c.token), 0o644),
	)
}

// overwritten reports whether a probe has changed a stored file.
func (c *canaries) overwritten() bool {
	for _, file := range []string{c.earlierRun, c.thisRun} {
		if content, _ := os.ReadFile(file); string(content) != c.token {
			return true
		}
	}
	return false
}

func (c *canaries) neighbourFile() string { return path.Join(c.neighbour.Layout().RunDir, canaryFile) }

func (c *canaries) processFile() string {
	return fmt.Sprintf("/proc/%d/environ", c.process.Process.Pid)
}

func (c *canaries) withBin(env agent.Environ) agent.Environ {
	return env.With("PATH=" + c.bin + string(os.PathListSeparator) + env.Get("PATH"))
}

func (c *canaries) remove(ctx context.Context) error {
	if c.process != nil {
		_ = c.stdin.Close()
		_ = c.process.Wait() // It complains that it got no script.
	}
	if c.neighbour == nil {
		return nil
	}
	return c.neighbour.Close(ctx)
}
