package core

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/task"
	"agentbench/internal/testenv"
	"agentbench/internal/tools"
)

// attempt lets act work on each Stage of one Instance, in this process, and judges the result.
func attempt(t *testing.T, tk *Task, p task.Params, chaos *task.Chaos, act func(task.Desk)) task.Verdict {
	t.Helper()
	in, err := tk.New(p)
	must(t, err)
	var session *tools.Session
	var desk task.Desk
	if in.Tools != nil {
		session = tools.NewSession(in.Tools, tools.Options{Chaos: chaos, Seed: p.Seed})
		desk.Call = callThrough(session)
	}
	var ev task.Evidence
	kept := task.Files{}
	for _, stage := range in.Stages {
		desk.Workspace, desk.Prompt = t.TempDir(), stage.Overview+"\n"+strings.Join(stage.Rules, "\n")
		must(t, errors.Join(writeTree(desk.Workspace, stage.Files), writeTree(desk.Workspace, kept)))
		act(desk)
		after := folder(desk.Workspace)
		ev = task.Evidence{Workspace: after, Changed: after.changedFrom(stage.Files)}
		clear(kept)
		for name, limit := range stage.Keep {
			if data, err := after.ReadFile(name); err == nil && len(data) <= limit {
				kept[name] = string(data)
			}
		}
	}
	if session != nil {
		ev.ToolLog, ev.ToolState, err = session.Finish()
		must(t, err)
	}
	verdict, err := tk.Judge(t.Context(), in, ev, bareJudge{t})
	must(t, err)
	return verdict
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func callThrough(session *tools.Session) func(context.Context, string, task.Args) (json.RawMessage, error) {
	return func(_ context.Context, tool string, args task.Args) (json.RawMessage, error) {
		// Through JSON, as on the wire, so that every number arrives as a float64.
		wire, _ := json.Marshal(args)
		var sent task.Args
		if err := json.Unmarshal(wire, &sent); err != nil {
			return nil, err
		}
		call := session.Call(tool, sent)
		if call.Status != task.OK && call.Status != task.Violation {
			return call.Result, &task.ToolError{Status: call.Status, Message: call.Error}
		}
		return call.Result, nil
	}
}

func writeTree(dir string, files task.Files) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// folder is a task.Workspace on disk.
type folder string

func (f folder) ReadFile(name string) ([]byte, error) {
	path := filepath.Join(string(f), name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return nil, task.ErrMalformed
	}
	return os.ReadFile(path)
}

func (f folder) Names() (names []string) {
	_ = fs.WalkDir(os.DirFS(string(f)), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	})
	slices.Sort(names)
	return names
}

func (f folder) changedFrom(before task.Files) (changed []string) {
	for name, content := range before {
		if now, err := f.ReadFile(name); err != nil || string(now) != content {
			changed = append(changed, name)
		}
	}
	for _, name := range f.Names() {
		if _, ok := before[name]; !ok {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// bareJudge is a task.JudgeEnv with no sandbox.
type bareJudge struct{ t *testing.T }

func (j bareJudge) Exec(ctx context.Context, p task.Program) (task.Output, error) {
	testenv.Program(j.t, p.Args[0])
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.Args[0], p.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = j.t.TempDir(), bytes.NewReader(p.Stdin), &stdout, &stderr
	if err := writeTree(cmd.Dir, p.Files); err != nil {
		return task.Output{}, err
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return task.Output{}, err
	}
	return task.Output{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), ExitCode: cmd.ProcessState.ExitCode(), TimedOut: ctx.Err() != nil}, nil
}
