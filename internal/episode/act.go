package episode

import (
	"cmp"
	"context"
	"errors"
	"path"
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

// act lets the agent work in a fresh sandbox, stops it, and stores what it left.
func (a *attempt) act(ctx context.Context) error {
	a.watcher.Activity("creating sandbox…")
	spec := a.Sandbox
	_, spec.Harness = a.Agent.(agent.HarnessUser)
	sb, err := a.Backend.Open(ctx, spec)
	if err != nil {
		return blame(record.SandboxFault, err)
	}
	// By then the evidence is stored, and a failure to tidy up cannot change it.
	defer func() { _ = cleanup(ctx, sb.Close) }()

	steps := newTimeline(a.episode.Label(), a.watcher)
	job := agent.Job{Paths: agent.PathsIn(sb.Layout().RunDir), Prompt: a.brief.Prompt, Env: a.Env}
	if err := sb.CopyIn(ctx, a.brief.Files()); err != nil {
		return blame(record.SandboxFault, err)
	}
	var session *tools.Session
	if a.instance.Tools != nil {
		session = tools.NewSession(a.instance.Tools, tools.Options{
			Chaos: a.settings().ChaosFor(*a.episode.Task), Seed: a.episode.Seed,
			OnCall: func(call task.ToolCall) { steps.toolCalled(a.evidence.Redact(call.Tool)) },
		})
		if job.ToolsURL, err = a.serve(ctx, sb, session); err != nil {
			return blame(record.SandboxFault, err)
		}
	}

	agentErr := a.runAgent(ctx, sb, job, steps)
	a.evidence.JSON(record.TrajectoryFile, steps.finish(a.evidence.Record.Conduct))
	toolsErr := a.storeTools(session)
	if err := cmp.Or(agentErr, toolsErr); err != nil {
		return err
	}
	return a.storeWorkspace(ctx, sb)
}

// serve makes the tools reachable from inside, and tells their clients where.
func (a *attempt) serve(ctx context.Context, sb sandbox.Sandbox, session *tools.Session) (url string, err error) {
	base, err := sb.Forward(ctx, session.Handler())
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

	a.watcher.Activity("running agent…")
	limited, cancel := context.WithTimeout(ctx, a.brief.budget.deadline())
	defer cancel()
	began := time.Now()
	ending, err := a.Agent.Run(limited, job, sb)
	conduct := &a.evidence.Record.Conduct
	conduct.DurationSeconds = score.Round(time.Since(began).Seconds(), 4)
	conduct.TimedOut = err != nil && limited.Err() != nil && ctx.Err() == nil
	stopErr := cleanup(ctx, sb.Stop)

	switch {
	case err == nil:
		a.ending, conduct.ExitCode = ending, &ending.ExitCode
	case errors.Is(err, sandbox.ErrCannotStart):
		return blame(record.CannotStart, err)
	case !conduct.TimedOut:
		return blame(record.SandboxFault, err)
	}
	return blame(record.SandboxFault, stopErr)
}

func (a *attempt) storeTools(session *tools.Session) error {
	if session == nil {
		return nil
	}
	log, state, err := session.Finish()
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
