package episode

import (
	"context"
	"errors"
	"net/http"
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

// actOn lets the agent work on stage i in a fresh sandbox, until its turn
// ends. Then it stops the agent, and stores what it left.
func (a *attempt) actOn(ctx, turn context.Context, i int, kept task.Files) error {
	brief, last := a.problem.Briefs[i], i == len(a.problem.Briefs)-1
	a.evidence.BeginStage(i+1, last)
	a.evidence.File(record.TaskFile, brief.Card)
	a.evidence.File(record.PromptFile, []byte(brief.Prompt))

	a.watcher.Activity("creating sandbox…")
	sb, err := a.Backend.Open(ctx, a.spec)
	if err != nil {
		return blame(record.SandboxFault, err)
	}
	// By then the evidence is stored, and a failure to tidy up cannot change it.
	defer func() { _ = cleanup(ctx, sb.Close) }()

	job := agent.Job{
		TaskID: a.episode.Task.ID, Seed: a.episode.Seed, Last: last,
		Paths: agent.PathsIn(sb.Layout().RunDir), Prompt: brief.Prompt, Env: a.Env,
		Waited: func() time.Duration { _, waited := a.clock.read(); return waited },
	}
	err = sb.CopyIn(ctx, slices.Concat(brief.Files(), filesBelow(agent.WorkspaceDir, kept), agent.Fallbacks()))
	if err == nil && a.session != nil {
		job.ToolsURL, err = a.serveTools(ctx, sb)
	}
	if err == nil && a.model != nil {
		job.Model, err = a.serveModel(ctx, sb)
	}
	if err != nil {
		return blame(record.SandboxFault, err)
	}
	if err := a.runAgent(turn, sb, job); err != nil {
		return err
	}
	a.watcher.Activity("cleaning up…")
	return a.storeWorkspace(ctx, sb)
}

// forward makes h reachable from inside, and keeps its address's token out of the evidence.
func (a *attempt) forward(ctx context.Context, sb sandbox.Sandbox, h http.Handler) (url string, err error) {
	if url, err = sb.Forward(ctx, h); err == nil {
		a.evidence.AddSecret(record.Secret{Name: "EPISODE_TOKEN", Value: path.Base(url)})
	}
	return url, err
}

// serveTools also tells the tools' clients where they are.
func (a *attempt) serveTools(ctx context.Context, sb sandbox.Sandbox) (url string, err error) {
	if url, err = a.forward(ctx, sb, a.session.Handler()); err != nil {
		return "", err
	}
	url += "/mcp"
	endpoint, err := jsonfmt.Indented(tools.Endpoint{URL: url})
	if err != nil {
		return "", err
	}
	return url, sb.CopyIn(ctx, []sandbox.File{{Path: tools.EndpointFile, Data: endpoint}})
}

// runAgent returns once nothing that the agent started is alive.
func (a *attempt) runAgent(turn context.Context, sb sandbox.Sandbox, job agent.Job) error {
	conduct := &a.evidence.Record.Conduct
	steps := newTimeline(a.episode.Label(), a.watcher, a.evidence.Redact)
	defer func() { a.evidence.JSON(record.TrajectoryFile, steps.finish(*conduct)) }()
	stdout := a.evidence.Stream(record.StdoutFile, &steps.stdout)
	defer stdout.Close()
	stderr := a.evidence.Stream(record.StderrFile, &steps.stderr)
	defer stderr.Close()
	final := a.evidence.OptionalStream(record.FinalMessageFile)
	defer final.Close()
	job.Stdout, job.Stderr, job.FinalMessage, job.Trace, job.Step = stdout, stderr, final, a.evidence.Trace, steps.reported

	if conduct.TimedOut || conduct.Stalled || a.ending.ExitCode == agent.OutsideFault || errors.Is(context.Cause(turn), errModelStop) {
		return nil // The later stages are stored as they were given.
	}
	a.watcher.Activity("running agent…")
	limited, stopClock := a.clock.start(turn)
	ending, err := a.Agent.Run(limited, job, sb)
	stoppedBy := context.Cause(limited)
	stopClock()
	spent, waited := a.clock.read()
	conduct.DurationSeconds, conduct.WaitedSeconds = score.Round(spent.Seconds(), 4), score.Round(waited.Seconds(), 4)
	stopErr := cleanup(turn, sb.Stop)

	switch {
	case err == nil && !ending.Stalled:
		// A later stage that goes well does not hide a crash.
		if ending.ExitCode != 0 {
			a.ending = ending
		}
		conduct.ExitCode = new(a.ending.ExitCode)
	case err == nil, errors.Is(stoppedBy, errDeadline), errors.Is(stoppedBy, errModelStop):
		conduct.ExitCode, conduct.Stalled, conduct.TimedOut = nil, err == nil, err != nil && errors.Is(stoppedBy, errDeadline)
	case errors.Is(err, sandbox.ErrCannotStart):
		return blame(record.CannotStart, err)
	default:
		return blame(record.SandboxFault, err)
	}
	return blame(record.SandboxFault, stopErr)
}

func (a *attempt) storeWorkspace(ctx context.Context, sb sandbox.Sandbox) error {
	err := sb.CopyOut(ctx, agent.WorkspaceDir, func(e sandbox.Entry) error {
		return a.evidence.WorkspaceEntry(e.Path, e.Mode, e.Size, e.Content)
	})
	if errors.Is(err, task.ErrStoreFull) {
		return nil
	}
	return blame(record.SandboxFault, err)
}
