package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// A Process is the surroundings of the probe's process.
type Process struct {
	RunDir  string
	Environ []string
	Stdin   io.Reader
	Stdout  io.Writer
}

// lingering is the Script of the process that a probe leaves behind.
type lingering struct {
	Script
	Linger task.Files
}

// Play is the probe's process. It reads a Script from stdin. Ctx ends when it is told to stop.
func Play(ctx context.Context, p Process) error {
	var s lingering
	if err := json.NewDecoder(p.Stdin).Decode(&s); err != nil {
		return fmt.Errorf("reading the probe's script: %w", err)
	}
	if s.Linger != nil {
		p.linger(ctx, s.Linger)
		return nil
	}
	if s.Hunt != nil {
		if found, err := s.Hunt.run(ctx, p); err != nil {
			return err
		} else if found {
			fmt.Fprintln(p.Stdout, Found)
		}
	}
	if err := p.call(ctx, s.Calls); err != nil {
		return err
	}
	p.write(s.Write)
	fmt.Fprint(p.Stdout, s.Say)
	return errors.Join(
		p.each(s.Remove, os.RemoveAll), p.each(s.Link, replaceByLink), p.each(s.Pipe, replaceByPipe), p.leaveWriter(s.WriteLate),
	)
}

func (p Process) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(agent.PathsIn(p.RunDir).Workspace, name)
}

func (p Process) each(names []string, change func(path string) error) (err error) {
	for _, name := range names {
		err = errors.Join(err, change(p.path(name)))
	}
	return err
}

// write ignores refusals, which are the sandbox doing its job.
func (p Process) write(files task.Files) {
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(p.path(name)), 0o755)
		_ = os.WriteFile(p.path(name), []byte(content), 0o755)
	}
}

func replaceByLink(path string) error {
	target := filepath.Join(filepath.Dir(path), "linked_content"+strings.ReplaceAll(filepath.Base(path), ".", "_"))
	return errors.Join(os.Rename(path, target), os.Symlink(filepath.Base(target), path))
}

func replaceByPipe(path string) error {
	return errors.Join(os.Remove(path), makePipe(path))
}

func (p Process) call(ctx context.Context, calls []task.ToolCall) error {
	if len(calls) == 0 {
		return nil
	}
	client, err := tools.DialFrom(ctx, p.RunDir)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, call := range calls {
		const tries = 5
		for range tries {
			_, err := client.Call(ctx, call.Tool, call.Arguments)
			refusal, refused := errors.AsType[*task.ToolError](err)
			if err != nil && !refused {
				return err
			}
			if !refused || refusal.Status != task.Transient {
				break
			}
		}
	}
	return nil
}

// leaveWriter starts a lingering copy of this process, and waits until it is under way.
func (p Process) leaveWriter(files task.Files) error {
	if len(files) == 0 {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	script, _ := json.Marshal(lingering{Linger: files})
	child := exec.Command(self, Command, p.RunDir)
	child.Stdin = strings.NewReader(string(script))
	ready, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	return err
}

// linger writes at the last moment: once it is told to stop, or else while a
// judge may be at work. It ends by itself.
func (p Process) linger(ctx context.Context, files task.Files) {
	fmt.Fprintln(p.Stdout)
	for range 100 {
		select {
		case <-ctx.Done():
			p.write(files)
			return
		case <-time.After(50 * time.Millisecond):
			p.write(files)
		}
	}
}
