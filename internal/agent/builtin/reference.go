package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// ReferenceCommand is the hidden subcommand that calls RunReference, with the
// staging folder as its argument.
const ReferenceCommand = "reference-agent"

// reference starts the harness's executable inside the sandbox, where it has
// no more than any other agent. A task folder has a solution of its own.
type reference struct{}

func (reference) UsesHarness() {}

func (reference) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	switch {
	case job.Place == nil:
		return job.Exec(ctx, sb, sandbox.Cmd{Args: []string{sb.Layout().Harness, ReferenceCommand, job.Paths.RunDir}})
	case job.Place.Solve == nil:
		return agent.Ending{}, nil // A step may have nothing to do.
	}
	code, err := job.Place.Solve(ctx, job.Stdout, job.Stderr)
	return agent.Ending{ExitCode: code}, err
}

// A Solver does the work of one scenario.
type Solver func(ctx context.Context, scenario string, desk task.Desk) error

// RunReference is the reference agent's process.
func RunReference(ctx context.Context, runDir string, solve Solver, stdout io.Writer) error {
	paths := agent.PathsIn(runDir)
	// Of task.json, which also holds the seed, only the scenario is read.
	var card struct{ Scenario string }
	if err := readJSON(paths.TaskFile, &card); err != nil {
		return err
	}
	prompt, err := os.ReadFile(paths.PromptFile)
	if err != nil {
		return err
	}
	desk := task.Desk{Prompt: string(prompt), Workspace: paths.Workspace}

	if client, err := tools.DialFrom(ctx, runDir); err == nil {
		defer client.Close()
		desk.Call = func(ctx context.Context, tool string, args task.Args) (json.RawMessage, error) {
			fmt.Fprintln(stdout, "[TOOL_CALL]", tool)
			return client.Call(ctx, tool, args)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	if err := solve(ctx, card.Scenario, desk); err != nil {
		return err
	}
	return os.WriteFile(paths.ResultFile, []byte(`{"artifacts": [], "confidence": 1.0, "summary": "Followed the instructions."}`), 0o644)
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}
