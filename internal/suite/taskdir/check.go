package taskdir

import (
	"context"
	"errors"
	"fmt"
	"path"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/suite/taskdir/format"
)

// A check is the verification of one step.
type check struct {
	*visit
	index int
	step  format.Step
	facts facts
}

// Check implements task.Visit.
func (v *visit) Check(ctx context.Context, stage int) (bool, error) {
	turn := v.task.turns[stage]
	if !turn.last {
		return true, nil
	}
	defer v.ledger.closeTwin(ctx)
	step := v.task.folder.Steps[turn.step]
	c := &check{visit: v, index: turn.step, step: step, facts: facts{
		Step: step.Name, AgentServices: v.task.opts.AgentServices, Mode: "shared", Undone: []undo{},
		LimitSeconds: v.task.scaled(step.Verifier.Timeout).Seconds(), Limits: v.machine.Layout().Limits,
	}}
	if err := c.endTurn(ctx); err != nil {
		return false, err
	}
	verify := c.verifyInPlace
	if step.Verifier.Separate != nil {
		verify = c.verifySeparately
	}
	out, err := verify(ctx)
	if err != nil {
		return false, err
	}
	if err := c.storeOutputs(out); err != nil {
		return false, err
	}
	got, noReward := c.facts.rewards(v.task.rewardReader(step), out)
	return noReward == nil && got.shortOf(step.MinReward) == "", nil
}

func (c *check) isLastStep() bool { return c.index == len(c.task.folder.Steps)-1 }

// endTurn deals with the agent's processes, and stores what it left.
func (c *check) endTurn(ctx context.Context) error {
	m, kill := c.machine, c.task.opts.AgentServices == KillServices
	if kill {
		if err := m.Stop(ctx); err != nil {
			return err
		}
	}
	if err := c.logged(ctx, m, "collect.txt", func(log *excerpt) error { return c.collect(ctx, log) }); err != nil {
		return err
	}
	if kill && len(c.step.Verifier.Collect) > 0 || c.step.Verifier.Separate != nil && c.isLastStep() {
		if err := m.Stop(ctx); err != nil {
			return err
		}
	}
	var err error
	if c.facts.ProcessesLeft, err = m.Busy(ctx); err != nil {
		return err
	}
	changed, err := c.ledger.charge(ctx)
	if err != nil {
		return err
	}
	if err := c.storeTree(ctx, agentLogs, agentFolder); err != nil {
		return err
	}
	return c.storeWorkspace(ctx, changed)
}

// collect goes on past a command that fails: the verifier judges what is missing.
func (c *check) collect(ctx context.Context, log *excerpt) error {
	for _, command := range c.step.Verifier.Collect {
		err := c.require(ctx, c.machine, command, log)
		if _, failed := errors.AsType[failure](err); failed {
			fmt.Fprintf(log, "The command %s %v.\n", quoted(command.Line), err)
		} else if err != nil {
			return fmt.Errorf("the collect command %s %w", quoted(command.Line), err)
		}
	}
	return nil
}

func (c *check) verifyInPlace(ctx context.Context) (outputs, error) {
	if err := c.storeArtifacts(ctx, nil); err != nil {
		return nil, err
	}
	e := c.examiners[c.index]
	c.leftovers = append(c.leftovers, e.testDirs...)
	x := &exam{check: c, hardener: &hardener{examiner: e, ledger: c.ledger, changed: c.ledger.agents, facts: &c.facts}}
	x.hardener.notePlanted()
	if c.facts.ProcessesLeft {
		return x.sitWatched(ctx)
	}
	out, err := x.sit(ctx)
	if err == nil && !c.isLastStep() {
		err = c.machine.Stop(ctx) // Whatever runs now is the verifier's, and has seen the tests.
	}
	return out, err
}

// storeOutputs uses streams, which a full store still takes.
func (c *check) storeOutputs(out outputs) error {
	var err error
	if out[factsFile], err = jsonfmt.Indented(c.facts); err != nil {
		return err
	}
	for name, data := range out {
		c.store(path.Join(verifierFolder, name), data)
	}
	return nil
}
