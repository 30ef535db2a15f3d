// Package agent defines the thing under test. Each kind of agent is a package
// below this one.
package agent

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// An Agent attempts tasks. It is safe for concurrent use.
type Agent interface {
	// Run returns when the agent has ended, whether or not the work is done, or
	// with ctx's error. The caller stops and closes sb. An error that wraps
	// sandbox.ErrCannotStart blames the agent's set-up; any other, the sandbox.
	Run(ctx context.Context, job Job, sb sandbox.Sandbox) (Ending, error)
}

// A HarnessUser is an Agent that runs the harness's own executable on built-in
// tasks. A sandbox hides it from every other.
type HarnessUser interface {
	UsesHarness()
}

// An Installer is an Agent that must be put in place before it can run.
type Installer interface {
	// Install is called before each episode, concurrently, and returns what its
	// sandbox needs. Only the first call does any work, and it calls working
	// first; the others wait for it. What the install printed goes to log.
	Install(ctx context.Context, backend sandbox.Backend, working func(), log io.Writer) (Installation, error)
}

// An Installation puts an Agent in a sandbox: as folders of the host where the
// sandbox sees the host, and otherwise as layers of its image.
type Installation struct {
	Binds  []sandbox.Bind
	Layers []sandbox.Layer
}

// A SecretKeeper is an Agent that carries secrets of its own into the sandbox.
type SecretKeeper interface {
	// Secrets is called before each episode, and its values are redacted from the evidence.
	Secrets() []string
}

// A Job is one start of an Agent. The task's files are already in the sandbox.
type Job struct {
	// TaskID and Seed are also in task.json.
	TaskID string
	Seed   int64
	// Last is false if the agent will be started again, on a further stage.
	Last bool

	Paths  Paths
	Prompt string
	// ToolsURL is the task's MCP endpoint as seen from inside, if it has tools.
	ToolsURL string
	// Place is set if the task brings its own machine. Paths and Env already follow it.
	Place *task.Workplace
	// Model is nil unless the run has one behind the gateway.
	Model *Model
	// Env is what the agent inherits, as NAME=value.
	Env []string
	// The streams are stored as evidence. FinalMessage takes the agent's last
	// word to the user, for kinds of agent that have one.
	Stdout, Stderr, FinalMessage io.Writer
	// Trace stores one more file of evidence, once it is closed.
	Trace func(name string) io.WriteCloser
	// Step adds to the episode's timeline, for an agent whose stdout is not its
	// account of itself. It may be called concurrently.
	Step func(Step)
	// Waited is how long the harness has held the agent up so far, as for a rate limit.
	Waited func() time.Duration
}

// A Step is one thing that an agent said or did.
type Step struct {
	// Type is "thought", "message", "tool_call", "observation" or "error".
	Type     string
	Content  string
	Metadata map[string]any
}

// An Ending is how an agent's process ended.
type Ending struct {
	ExitCode int
	// Unready says that the agent seems unable to work at all: a shell could not
	// run it, or it asks for a login. That is believed only if it did nothing.
	Unready bool
	// Stalled says that the agent was stopped for showing no sign of life.
	Stalled bool
}

// OutsideFault is the exit code (EX_TEMPFAIL) by which an agent says that
// something other than itself failed, such as its model provider.
const OutsideFault = 75

// The staging folder's fixed names.
const (
	TaskFile     = "task.json"
	PromptFile   = "prompt.md"
	WorkspaceDir = "workspace"
)

// Paths locates a task's files as the agent sees them.
type Paths struct {
	RunDir, TaskFile, PromptFile, Workspace, ResultFile string
}

// PathsIn returns the Paths of a staging folder.
func PathsIn(runDir string) Paths {
	return Paths{
		RunDir:     runDir,
		TaskFile:   path.Join(runDir, TaskFile),
		PromptFile: path.Join(runDir, PromptFile),
		Workspace:  path.Join(runDir, WorkspaceDir),
		ResultFile: path.Join(runDir, WorkspaceDir, task.ResultFile),
	}
}

// JoinList joins folders as PATH does where the agent runs, which for a
// container is not how the harness's own system does it.
func (p Paths) JoinList(folders ...string) string {
	separator := string(os.PathListSeparator)
	if strings.HasPrefix(p.RunDir, "/") {
		separator = ":"
	}
	return strings.Join(slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }), separator)
}

// MCPServerName is what agents call the server of a task's tools.
const MCPServerName = "agentbench"

// Servers lists the MCP servers that the agent is offered.
func (j Job) Servers() (servers []task.Server) {
	if j.ToolsURL != "" {
		servers = append(servers, task.Server{Name: MCPServerName, Transport: "http", URL: j.ToolsURL})
	}
	if j.Place != nil {
		servers = append(servers, j.Place.Servers...)
	}
	return servers
}

// SkillsDir is the folder of the task's skills, or empty.
func (j Job) SkillsDir() string {
	if j.Place == nil {
		return ""
	}
	return j.Place.SkillsDir
}

// binDir comes last on an agent's PATH, so it supplies only what the machine lacks.
const binDir = "bin"

// Fallbacks are the programs of binDir: the python that prompts speak of, for
// a machine that has only python3.
func Fallbacks() []sandbox.File {
	return []sandbox.File{{Path: binDir + "/python", Mode: 0o755, Data: []byte("#!/bin/sh\nexec python3 \"$@\"\n")}}
}

// Environ is the agent's whole environment: what it inherits, its Model and its Paths.
func (j Job) Environ() Environ {
	env := Environ(j.Env).With(j.Model.variables()...)
	if list := env.Get("PATH"); list != "" {
		env = env.With("PATH=" + j.Paths.JoinList(list, path.Join(j.Paths.RunDir, binDir)))
	}
	if dir := j.SkillsDir(); dir != "" {
		env = env.With("AGENTBENCH_SKILLS_DIR=" + dir)
	}
	return env.With(
		"AGENTBENCH_RUN_DIR="+j.Paths.RunDir,
		"AGENTBENCH_TASK_FILE="+j.Paths.TaskFile,
		"AGENTBENCH_PROMPT_FILE="+j.Paths.PromptFile,
		"AGENTBENCH_WORKSPACE="+j.Paths.Workspace,
		"AGENTBENCH_RESULT_FILE="+j.Paths.ResultFile,
	)
}

// Exec runs cmd to its end. What cmd leaves unset of its environment and its
// output streams is the job's own.
func (j Job) Exec(ctx context.Context, sb sandbox.Sandbox, cmd sandbox.Cmd) (Ending, error) {
	if cmd.Env == nil {
		cmd.Env = j.Environ()
	}
	if cmd.Stdout == nil {
		cmd.Stdout = j.Stdout
	}
	cmd.Stderr = j.Stderr
	process, err := sb.Start(ctx, cmd)
	if err != nil {
		return Ending{}, err
	}
	code, err := process.Wait(ctx)
	return Ending{ExitCode: code}, err
}

// FinalStdout is for a process whose stdout is also its final message.
func (j Job) FinalStdout() io.Writer { return io.MultiWriter(j.Stdout, j.FinalMessage) }

// An Environ is a list of NAME=value, with each name once.
type Environ []string

// Lookup returns a variable's value, and whether it is set.
func (e Environ) Lookup(name string) (string, bool) {
	for _, entry := range e {
		if have, value, _ := strings.Cut(entry, "="); have == name {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's value, or "".
func (e Environ) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns a copy of e in which entries replace those of the same name.
func (e Environ) With(entries ...string) Environ {
	out := append(make(Environ, 0, len(e)+len(entries)), e...)
	for _, entry := range entries {
		prefix := entry[:strings.IndexByte(entry, '=')+1]
		out = append(slices.DeleteFunc(out, func(old string) bool { return strings.HasPrefix(old, prefix) }), entry)
	}
	return out
}

// Without returns a copy of e that lacks the variables that drop picks.
func (e Environ) Without(drop func(name, value string) bool) Environ {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return drop(name, value)
	})
}
