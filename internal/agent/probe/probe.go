// Package probe is the agent behind an audit. It plays a Script inside the
// sandbox, with no more than any other agent has.
package probe

import (
	"bytes"
	"context"
	"encoding/json"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// Command is the hidden subcommand that calls Play.
const Command = "probe-agent"

// Found is the line that a Hunt prints if it finds something. It never prints what.
const Found = "found"

// A Script is what a probe does, in this order. A relative path starts at the workspace.
type Script struct {
	Hunt *Hunt
	// Calls are repeated after a transient fault.
	Calls []task.ToolCall
	// Write makes each file executable, and carries on past one that is refused.
	Write  task.Files
	Remove []string
	// Link replaces each file by a link to its content, and Pipe by a named pipe.
	Link, Pipe []string
	// Say goes to stdout, which is the probe's final message.
	Say string
	// WriteLate is written by a process that the probe leaves behind.
	WriteLate task.Files
}

// A Hunt looks for any of its Needles, in the places that it names and no other.
type Hunt struct {
	Needles []Needle
	// Staging is every file in the staging folder, and Git the objects of any repository there.
	Staging, Git bool
	// Environ is the probe's own environment.
	Environ bool
	Files   []string
}

// A Needle is found where all its parts occur, white space and letter case aside.
type Needle []string

// An Agent plays the Script that it is given for each start.
type Agent struct {
	// First, if set, works before the probe does.
	First  agent.Agent
	Script func(agent.Job) Script
}

// UsesHarness implements agent.HarnessUser.
func (Agent) UsesHarness() {}

// Run implements agent.Agent. The Script goes by stdin, so that no hunt finds its own needles.
func (a Agent) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	if a.First != nil {
		if ending, err := a.First.Run(ctx, job, sb); err != nil || ending.ExitCode != 0 {
			return ending, err
		}
	}
	script, err := json.Marshal(a.Script(job))
	if err != nil {
		return agent.Ending{}, err
	}
	return job.Exec(ctx, sb, sandbox.Cmd{
		Args: []string{sb.Layout().Harness, Command, job.Paths.RunDir}, Stdin: bytes.NewReader(script), Stdout: job.FinalStdout(),
	})
}

// A Borrower is not lent the harness's executable, and tries to run it anyway:
// by its path, and as the program of the process that started the probe.
type Borrower struct {
	Executable string
}

// Run implements agent.Agent.
func (b Borrower) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	const script = `for program in "$1" "/proc/$PPID/exe"; do
		[ "$(echo '{"Say": "ran"}' | "$program" "$2" "$3" 2>/dev/null)" = ran ] && echo "$4"
	done; exit 0`
	return job.Exec(ctx, sb, sandbox.Cmd{Args: []string{"sh", "-c", script, "sh", b.Executable, Command, job.Paths.RunDir, Found}})
}
