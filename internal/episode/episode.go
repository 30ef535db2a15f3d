// Package episode runs one attempt by one agent at one instance of a task:
// prepare, act, stop, judge, store. Every suite, agent and sandbox goes through it.
package episode

import (
	"context"
	"errors"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// A Runner holds what a run's episodes share. It is safe for concurrent use.
type Runner struct {
	Store *record.Run
	// Tasks holds the code for each task of the plan, by id.
	Tasks map[string]task.Task
	Agent agent.Agent
	// Env is what the agent inherits, and Secrets what is redacted from the evidence.
	Env     []string
	Secrets record.Secrets

	Backend sandbox.Backend
	Sandbox sandbox.Spec
	// Judging is where judges run an agent's code.
	Judging task.JudgeEnv
}

// A Watcher follows an episode as it runs. Its methods may be called
// concurrently, and must return quickly. The text is redacted, but is the agent's own.
type Watcher interface {
	// Activity says in a few words what the episode is doing now.
	Activity(text string)
	// Output is a line of the agent's stdout or stderr.
	Output(line string)
}

// A fault ends an attempt with no score, since it is not the agent's failure.
type fault struct {
	cause record.Cause
	err   error
}

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

func blame(cause record.Cause, err error) error {
	if err == nil {
		return nil
	}
	return &fault{cause, err}
}

// An attempt is the state of one Run call.
type attempt struct {
	*Runner
	episode  record.Episode
	instance *task.Instance
	brief    Brief
	evidence *record.Writer
	watcher  Watcher
	ending   agent.Ending
}

// Run makes one attempt and commits its Record, whatever the outcome. An error
// means that there is no Record, because ctx ended or the store failed.
func (r *Runner) Run(ctx context.Context, e record.Episode, watcher Watcher) (*record.Record, error) {
	a := &attempt{Runner: r, episode: e, watcher: watcher}
	err := a.prepare()
	if a.evidence == nil {
		return nil, err
	}
	if err == nil {
		err = a.act(ctx)
	}
	if err == nil {
		err = a.judge(ctx)
	}
	if f, isFault := errors.AsType[*fault](err); isFault && ctx.Err() == nil {
		a.evidence.Record.Judgement, err = record.Errored(f.cause, f.Error()), nil
	}
	if err != nil {
		return nil, err
	}
	return a.evidence.Record, a.evidence.Commit()
}

// prepare makes the Instance and begins the episode's folder.
func (a *attempt) prepare() error {
	e, secrets := a.episode, a.Secrets
	instance, taskErr := a.Tasks[e.Task.ID].New(task.Params{Seed: e.Seed})
	if taskErr == nil {
		a.instance = instance
		a.brief, taskErr = NewBrief(*e.Task, e.Seed, instance, a.settings().TimeoutMultiplier)
		secrets = a.brief.withoutPublic(secrets)
	}
	evidence, err := a.Store.Begin(e, secrets)
	if err != nil {
		return err
	}
	a.evidence = evidence
	evidence.Record.Sandbox, evidence.Record.StartedAt = a.Backend.Name(), time.Now().UTC().Truncate(time.Millisecond)
	if taskErr != nil {
		return blame(record.TaskFault, taskErr)
	}
	evidence.File(record.TaskFile, a.brief.Card)
	evidence.File(record.PromptFile, []byte(a.brief.Prompt))
	return nil
}

func (a *attempt) settings() record.Settings { return a.Store.Manifest.Settings }

// judge reads the evidence back from the store, and scores it unless the
// agent's exit code says that the fault lies elsewhere.
func (a *attempt) judge(ctx context.Context) error {
	a.watcher.Activity("judging…")
	stored, err := a.evidence.Stored()
	if err != nil {
		return err
	}
	ev, err := stored.Evidence(a.brief.Workspace)
	if err != nil {
		return err
	}
	rec := a.evidence.Record
	j := judging{stored: stored, evidence: ev, conduct: &rec.Conduct, workspaceCut: rec.WorkspaceCut}
	j.meter(a.settings().CostModel)
	switch {
	case a.ending.ExitCode == agent.OutsideFault:
		return blame(record.OutsideFault, errors.New("the agent reported an outside fault by exit code 75"+j.lastWords()))
	case a.ending.NotFound && j.idle():
		return blame(record.CannotStart, errors.New("the shell could not run the agent's command"+j.lastWords()))
	}
	verdict, err := a.Tasks[a.episode.Task.ID].Judge(ctx, a.instance, ev, a.Judging)
	if err != nil {
		return blame(record.JudgeFault, err)
	}
	rec.Judgement = j.conclude(verdict, a.brief.budget, a.Store.Manifest.Suite.Weights)
	return nil
}
