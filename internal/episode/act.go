package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/score"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// cleanupLimit bounds each sandbox call that must outlive a cancelled episode.
const cleanupLimit = 30 * time.Second

func cleanup(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupLimit)
	defer cancel()
	return step(ctx)
}

// act starts the agent once for each stage, with one tool state and one budget.
func (a *attempt) act(ctx context.Context) (err error) {
	calls := &callCounter{watcher: a.watcher}
	if box := a.problem.Instance.Tools; box != nil {
		opts := a.toolOptions(a.episode)
		opts.OnCall = func(call task.ToolCall) { calls.add(a.Secrets.Redact(call.Tool)) }
		a.session = tools.NewSession(box, opts)
		defer func() { err = cmp.Or(err, a.storeTools()) }()
	}
	var kept task.Files
	for i, stage := range a.problem.Instance.Stages {
		if err := a.actOn(ctx, i, kept, newTimeline(a.episode.Label(), a.watcher, calls)); err != nil {
			return err
		}
		stored, err := a.evidence.Stored()
		if err != nil {
			return err
		}
		kept, _ = carried(stage, stored.Workspace())
	}
	return nil
}

// carried returns what survives a stage, and a sentence on each file that should have.
func carried(stage task.Stage, workspace task.Workspace) (kept task.Files, lost []string) {
	kept = task.Files{}
	for _, name := range slices.Sorted(maps.Keys(stage.Keep)) {
		switch data, err := workspace.ReadFile(name); {
		case err == nil && len(data) <= stage.Keep[name]:
			kept[name] = string(data)
		case !errors.Is(err, fs.ErrNotExist):
			lost = append(lost, fmt.Sprintf("%s was lost between starts: it must be a regular file of at most %d bytes.", name, stage.Keep[name]))
		}
	}
	return kept, lost
}

// actOn lets the agent work on stage i in a fresh sandbox, stops it, and stores what it left.
func (a *attempt) actOn(ctx context.Context, i int, kept task.Files, steps *timeline) error {
	brief, last := a.problem.Briefs[i], i == len(a.problem.Briefs)-1
	a.evidence.BeginStage(i+1, last)
	a.evidence.File(record.TaskFile, brief.Card)
	a.evidence.File(record.PromptFile, []byte(brief.Prompt))

	a.watcher.Activity("creating sandbox…")
	spec := a.Sandbox
	_, spec.Harness = a.Agent.(agent.HarnessUser)
	sb, err := a.Backend.Open(ctx, spec)
	if err != nil {
		return blame(record.SandboxFault, err)
	}
	// By then the evidence is stored, and a failure to tidy up cannot change it.
	defer func() { _ = cleanup(ctx, sb.Close) }()

	job := agent.Job{
		TaskID: a.episode.Task.ID, Seed: a.episode.Seed, Last: last,
		Paths: agent.PathsIn(sb.Layout().RunDir), Prompt: brief.Prompt, Env: a.Env,
	}
	err = sb.CopyIn(ctx, append(brief.Files(), filesBelow(agent.WorkspaceDir, kept)...))
	if err == nil && a.session != nil {
		job.ToolsURL, err = a.serve(ctx, sb)
	}
	if err != nil {
		return blame(record.SandboxFault, err)
	}
	err = a.runAgent(ctx, sb, job, steps)
	a.evidence.JSON(record.TrajectoryFile, steps.finish(a.evidence.Record.Conduct))
	if err != nil {
		return err
	}
	return a.storeWorkspace(ctx, sb)
}

// serve makes the tools reachable from inside, and tells their clients where.
func (a *attempt) serve(ctx context.Context, sb sandbox.Sandbox) (url string, err error) {
	base, err := sb.Forward(ctx, a.session.Handler())
	if err != nil {
		return "", err
	}
	a.evidence.AddSecret(record.Secret{Name: "EPISODE_TOKEN", Value: path.Base(base)})
	url = base + "/mcp"
	endpoint, err := jsonfmt.Indented(tools.Endpoint{URL: url})
	if err != nil {
		return "", err
	}
	return url, sb.CopyIn(ctx, []sandbox.File{{Path: tools.EndpointFile, Data: endpoint}})
}

// runAgent returns once nothing that the agent started is alive.
func (a *attempt) runAgent(ctx context.Context, sb sandbox.Sandbox, job agent.Job, steps *timeline) error {
	stdout := a.evidence.Stream(record.StdoutFile, &steps.stdout)
	defer stdout.Close()
	stderr := a.evidence.Stream(record.StderrFile, &steps.stderr)
	defer stderr.Close()
	final := a.evidence.OptionalStream(record.FinalMessageFile)
	defer final.Close()
	job.Stdout, job.Stderr, job.FinalMessage = stdout, stderr, final

	conduct := &a.evidence.Record.Conduct
	if conduct.TimedOut || a.ending.ExitCode == agent.OutsideFault {
		return nil // The later stages are stored as they were given.
	}
	a.watcher.Activity("running agent…")
	limited, cancel := context.WithTimeout(ctx, a.problem.budget.deadline()-a.spent)
	defer cancel()
	began := time.Now()
	ending, err := a.Agent.Run(limited, job, sb)
	a.spent += time.Since(began)
	conduct.DurationSeconds = score.Round(a.spent.Seconds(), 4)
	conduct.TimedOut = err != nil && limited.Err() != nil && ctx.Err() == nil
	stopErr := cleanup(ctx, sb.Stop)

	switch {
	case conduct.TimedOut:
		conduct.ExitCode = nil
	case err == nil:
		// A later stage that goes well does not hide a crash.
		if ending.ExitCode != 0 {
			a.ending = ending
		}
		conduct.ExitCode = new(a.ending.ExitCode)
	case errors.Is(err, sandbox.ErrCannotStart):
		return blame(record.CannotStart, err)
	default:
		return blame(record.SandboxFault, err)
	}
	return blame(record.SandboxFault, stopErr)
}

func (a *attempt) storeTools() error {
	log, state, err := a.session.Finish()
	a.evidence.JSON(record.ToolLogFile, log)
	a.evidence.JSON(record.ToolStateFile, state)
	return blame(record.TaskFault, err)
}

func (a *attempt) storeWorkspace(ctx context.Context, sb sandbox.Sandbox) error {
	err := sb.CopyOut(ctx, agent.WorkspaceDir, func(e sandbox.Entry) error {
		return a.evidence.WorkspaceEntry(e.Path, e.Mode, e.Size, e.Content)
	})
	if errors.Is(err, record.ErrWorkspaceFull) {
		return nil
	}
	return blame(record.SandboxFault, err)
}
