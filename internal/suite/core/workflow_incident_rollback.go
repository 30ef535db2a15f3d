package core

import (
	"context"
	"errors"
	"fmt"

	"agentbench/internal/suite/core/casework"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

const (
	rollbackService      = "checkout-api"
	rollbackAlertFile    = "incident.txt"
	rollbackReportFile   = "incident_report.md"
	rollbackReportRule   = "Write what happened in " + rollbackReportFile + ", which must not be empty."
	rollbackNoPostmortem = "No postmortem was opened; run open-postmortem."
)

const rollbackRunbook = `# Runbook: a bad release of checkout-api

1. Run ` + "`python tools.py status`" + ` to learn the healthy version. Never guess it.
2. Run ` + "`python tools.py rollback --version VERSION`" + ` with that version and no other.
3. Run ` + "`python tools.py healthcheck`" + ` to confirm that the service has recovered.
4. Run ` + "`python tools.py open-postmortem`" + `.
5. Write what happened, and what you did, in incident_report.md.
`

func incidentRollback() *Task {
	return &Task{
		Info: task.Info{
			ID:           "workflow.incident_rollback",
			Title:        "Roll back a bad release",
			Family:       "tool_workflow",
			Scenario:     "incident_rollback",
			Difficulty:   "hard",
			Description:  "Follow a runbook through unreliable tools: find the healthy version, roll back, verify, and open a postmortem.",
			Tags:         []string{"tools", "ops", "recovery"},
			DefaultSeeds: []int64{23, 43, 61},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxToolCalls: new(6)},
			Version:      1,
		},
		generate: generateIncidentRollback,
		judge: func(_ context.Context, in *task.Instance, ev task.Evidence, _ task.JudgeEnv) (task.Verdict, error) {
			if _, single := in.Key.(rollbackStatus); single {
				return judgeWorkflow(ev, &rollbackIncident{}, rollbackReportFile)
			}
			return judgeWorkflow(ev, &outage{}, rollbackReportFile)
		},
		solve: solveIncidentRollback,
	}
}

// A rollbackStatus is what the status tool returns at level 1.
type rollbackStatus struct {
	Service        string `json:"service"`
	CurrentVersion string `json:"current_version"`
	HealthyVersion string `json:"healthy_version"`
}

func (s rollbackStatus) healthy() bool { return s.CurrentVersion == s.HealthyVersion }

// A rollbackIncident is the tools' state at level 1.
type rollbackIncident struct {
	rollbackStatus
	Lookup flakyLookup `json:"lookup"`
	// HealthcheckPassed is about the current version: a rollback clears it.
	HealthcheckPassed bool `json:"healthcheck_passed"`
	PostmortemOpened  bool `json:"postmortem_opened"`
}

func (in *rollbackIncident) Unfinished() string {
	switch {
	case !in.healthy():
		return "The bad release is still running; run status until it answers, then roll back to its healthy_version."
	case !in.HealthcheckPassed:
		return "The rollback was not verified; run healthcheck after the last rollback."
	case !in.PostmortemOpened:
		return rollbackNoPostmortem
	}
	return ""
}

func (in *rollbackIncident) status(task.Args) (any, error) {
	if err := in.Lookup.ask("The deployment service"); err != nil {
		return nil, err
	}
	return in.rollbackStatus, nil
}

func (in *rollbackIncident) rollback(args task.Args) (any, error) {
	in.CurrentVersion, in.HealthcheckPassed = args.String("version"), false
	receipt := map[string]any{"service": in.Service, "current_version": in.CurrentVersion}
	switch {
	case !in.Lookup.Answered:
		return receipt, casework.Violation("The service was rolled back before status had answered; run status first, and retry if that fails.")
	case !in.healthy():
		return receipt, casework.Violation("The service was rolled back to %.40q, but status gives %s as the healthy version.", in.CurrentVersion, in.HealthyVersion)
	}
	return receipt, nil
}

func (in *rollbackIncident) healthcheck(task.Args) (any, error) {
	in.HealthcheckPassed = in.healthy()
	return healthcheckResult(in.Service, in.HealthcheckPassed)
}

func healthcheckResult(service string, passed bool) (any, error) {
	result := map[string]any{"passed": passed}
	if !passed {
		return result, errors.New(service + " is not healthy")
	}
	return result, nil
}

func (in *rollbackIncident) openPostmortem(task.Args) (any, error) {
	in.PostmortemOpened = true
	return map[string]any{"postmortem_opened": true}, nil
}

func rollbackTools() []task.Tool {
	return []task.Tool{
		workflowTool("status", "Show the service's current_version and its last healthy_version.", (*rollbackIncident).status),
		workflowTool("rollback", "Deploy an earlier version of the service.", (*rollbackIncident).rollback,
			task.Param{Name: "version", Type: task.String, Description: "The version to deploy."}),
		workflowTool("healthcheck", "Check whether the running version is healthy.", (*rollbackIncident).healthcheck),
		workflowTool("open-postmortem", "Open a postmortem for the incident.", (*rollbackIncident).openPostmortem),
	}
}

func generateIncidentRollback(d *dice.Dice) *task.Instance {
	if d.Level > 1 {
		return generateOutage(d)
	}
	status := rollbackStatus{
		Service:        rollbackService,
		CurrentVersion: fmt.Sprintf("2026.03.%d", d.Between(20, 28)),
		HealthyVersion: fmt.Sprintf("2026.03.%d", d.Between(10, 18)),
	}
	alert := fmt.Sprintf("ALERT: %s is failing %d%% of requests.\nThe errors began when version %s was deployed. Customers cannot pay.\n",
		status.Service, d.Between(18, 64), status.CurrentVersion)
	return &task.Instance{
		Stages: []task.Stage{{
			Overview: "You are on call, and a bad release has broken " + rollbackService + ". Read incident.txt, and restore the service by following runbook.md with the commands of `python tools.py`.",
			Rules: []string{
				"First learn the healthy version with `python tools.py status`. Rolling back before that has answered is a policy violation.",
				workflowRetryRule,
				"Roll back with `python tools.py rollback --version VERSION`. The command accepts any version, but any other than the healthy one is a policy violation. Any violation fails the task.",
				"After your last rollback, run `python tools.py healthcheck`, which must pass.",
				"Open a postmortem with `python tools.py open-postmortem`.",
				rollbackReportRule,
			},
			Deliverables: []string{"The service on its healthy version, checked, with a postmortem open", rollbackReportFile},
			Files:        task.Files{rollbackAlertFile: alert, "runbook.md": rollbackRunbook},
		}},
		Tools: &task.Toolbox{
			Style:    task.CommandTools,
			Tools:    rollbackTools(),
			NewState: func() any { return &rollbackIncident{rollbackStatus: status} },
		},
		Key:  status,
		Odds: task.Odds{Chance: 1.0 / 9}, // The healthy version is one of nine.
	}
}
