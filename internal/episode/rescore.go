package episode

import (
	"context"
	"errors"
	"fmt"

	"agentbench/internal/record"
	"agentbench/internal/tools"
)

// ErrContradiction marks evidence that the harness cannot have stored.
var ErrContradiction = errors.New("the evidence contradicts itself")

// Rescore judges a stored episode again, by the path that Run takes, and
// returns the Record that it earns. It starts no agent and writes nothing.
// An error says why there is no verdict.
func (r *Runner) Rescore(ctx context.Context, e record.Entry) (*record.Record, error) {
	if outcome := e.Record.Outcome; outcome.Status == record.Error && outcome.Cause != record.JudgeFault && outcome.Cause != record.BrokenSetup {
		return nil, fmt.Errorf("it ended in an error (%s), so there is no work to judge", outcome.Cause)
	}
	p, err := r.Pose(e.Episode)
	if err != nil {
		return nil, err
	}
	storedCost := e.Record.CostUSD
	e.Record = new(*e.Record)
	j, err := r.newJudging(p, e)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrContradiction, err)
	}
	if err := j.checkEvidence(e.Episode); err != nil && j.callsWereRedacted() {
		return nil, fmt.Errorf("secrets were redacted from its tool calls, and %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrContradiction, err)
	}
	if e.Record.Outcome.Cause == record.BrokenSetup && j.idle() {
		return nil, errors.New("the agent's set-up was broken, so there is no work to judge")
	}
	e.Record.Judgement, err = j.conclude(ctx)
	if e.Record.Usage != nil && e.Record.CostUSD == nil {
		e.Record.CostUSD = storedCost // It came from prices that the Runner does not have.
	}
	return e.Record, err
}

// checkEvidence holds the stored files to what the harness would have written.
func (j *judging) checkEvidence(e record.Episode) error {
	if len(j.stages) != len(j.problem.Briefs) {
		return fmt.Errorf("it has %d stages, and the task has %d", len(j.stages), len(j.problem.Briefs))
	}
	for i, stage := range j.stages {
		if prompt, _ := stage.Read(record.PromptFile); string(prompt) != j.problem.Briefs[i].Prompt {
			return fmt.Errorf("%s is not the prompt of this task and seed", record.PromptFile)
		}
	}
	if box := j.problem.Instance.Tools; box != nil {
		return tools.CheckLog(box, j.toolOptions(e), j.evidence.ToolLog, j.evidence.ToolState)
	}
	return nil
}

// callsWereRedacted says that the log no longer holds the calls as they were made.
func (j *judging) callsWereRedacted() bool {
	log, _ := j.stages[len(j.stages)-1].Read(record.ToolLogFile)
	_, name := record.Secrets{}.Restore(string(log))
	return name != ""
}
