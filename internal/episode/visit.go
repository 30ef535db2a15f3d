package episode

import (
	"context"
	"errors"
	"io"
	"time"

	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// visit takes the agent through every stage of a task that brings its own
// machine. They share one sandbox, in which the task checks each.
func (a *attempt) visit(ctx, turn context.Context, env task.Environment) error {
	timing := a.evidence.Record.Timing
	a.beginStage(0)
	ready := stopwatch(&timing.EnvironmentSetup)
	sb, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = cleanup(ctx, sb.Close) }()
	stay, err := env.Enter(ctx, task.Venue{Sandbox: sb, Spec: a.spec, Backend: a.Backend, Store: stageStore{a.evidence}, Activity: a.watcher.Activity})
	if ready(); err != nil {
		return blame(record.SandboxFault, err)
	}

	goOn := true
	for i := range a.problem.Briefs {
		if i > 0 {
			a.beginStage(i)
		}
		if !goOn {
			continue // The later stages are stored as they would have been given.
		}
		if goOn, err = a.visitStage(ctx, turn, sb, stay, i); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) visitStage(ctx, turn context.Context, sb sandbox.Sandbox, stay task.Visit, i int) (goOn bool, _ error) {
	timing := a.evidence.Record.Timing
	ready := stopwatch(&timing.EnvironmentSetup)
	place, err := stay.Begin(ctx, i)
	ready()
	if err != nil {
		return false, a.blameMachine(err)
	}
	job, err := a.equip(ctx, sb, i, nil)
	if err != nil {
		return false, a.blameMachine(err)
	}
	job.Place, job.Paths.Workspace, job.Env = &place, place.Dir, a.environ(place.Env)
	a.clock.allow(time.Duration(min(float64(place.Limit)*a.settings().TimeoutMultiplier, float64(longestTurn))))

	err = a.runAgent(turn, sb, job, func() (err error) {
		a.worked = true
		defer stopwatch(&timing.Verifier)()
		a.watcher.Activity("verifying…")
		if goOn, err = stay.Check(ctx, i); err == nil && (job.Last || !goOn) {
			_ = cleanup(ctx, sb.Stop) // It completes the output; the reward is already stored.
		}
		return a.blameMachine(err)
	})
	return goOn, err
}

// blameMachine gives no retry for a fault that the agent could have caused.
func (a *attempt) blameMachine(err error) error {
	if a.worked && !errors.Is(err, task.ErrElsewhere) {
		return blame(record.VerifierFault, err)
	}
	return blame(record.SandboxFault, err)
}

// A stageStore implements task.Store.
type stageStore struct{ evidence *record.Writer }

func (s stageStore) Stream(name string) io.WriteCloser { return s.evidence.Stream(name, io.Discard) }

func (s stageStore) Entry(folder, name string, e sandbox.Entry) error {
	return s.evidence.FolderEntry(folder, name, e.Mode, e.Size, e.Content)
}
