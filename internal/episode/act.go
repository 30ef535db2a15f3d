package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"agentbench/internal/agent"
	"agentbench/internal/gateway"
	"agentbench/internal/record"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// install makes the agent ready, and says what its sandboxes need.
func (a *attempt) install(ctx context.Context) (err error) {
	a.spec = a.Sandbox
	_, a.spec.Harness = a.Agent.(agent.HarnessUser)
	if installer, ok := a.Agent.(agent.Installer); ok {
		log := a.evidence.OptionalStream(record.InstallLogFile)
		defer log.Close()
		a.watcher.Activity("installing agent…")
		a.spec.Binds, err = installer.Install(ctx, a.Backend, func() { a.watcher.Output("installing the agent, once") }, log)
	}
	return blame(record.InstallFault, err)
}

// act starts the agent once for each stage, with one tool state and one budget.
func (a *attempt) act(ctx context.Context) (err error) {
	a.clock = &clock{limit: a.problem.budget.deadline()}
	if box := a.problem.Instance.Tools; box != nil {
		opts := a.toolOptions(a.episode)
		opts.OnCall = func(call task.ToolCall) { a.watcher.ToolCall(a.evidence.Redact(call.Tool), false) }
		a.session = tools.NewSession(box, opts)
		defer func() { err = cmp.Or(err, a.storeTools()) }()
	}
	turn := ctx
	if a.Models != nil {
		turn = a.openModel(ctx)
		defer func() {
			a.model.close()
			a.evidence.Record.BudgetSpent = a.model.ending.Kind == gateway.BudgetSpent
		}()
	}
	var kept task.Files
	for i, stage := range a.problem.Instance.Stages {
		if err := a.actOn(ctx, turn, i, kept); err != nil {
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

func (a *attempt) storeTools() error {
	log, state, err := a.session.Finish()
	a.evidence.JSON(record.ToolLogFile, log)
	a.evidence.JSON(record.ToolStateFile, state)
	return blame(record.TaskFault, err)
}
