package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/suite/core/casework"
	"agentbench/internal/suite/toolwork"
	"agentbench/internal/task"
)

func alertedServices(alerts string) (services []string) {
	for line := range strings.Lines(alerts) {
		if rest, isAlert := strings.CutPrefix(line, "ALERT: "); isAlert {
			service, _, _ := strings.Cut(rest, " ")
			services = append(services, service)
		}
	}
	return services
}

func solveIncidentRollback(ctx context.Context, desk task.Desk) error {
	alerts, err := readDeskFile(desk, rollbackAlertFile)
	if err != nil {
		return err
	}
	if services := alertedServices(alerts); len(services) > 1 {
		return solveOutage(ctx, desk, services)
	}
	var status rollbackStatus
	if err := toolwork.Call(ctx, desk, "status", nil, &status); err != nil {
		return err
	}
	if err := toolwork.Call(ctx, desk, "rollback", task.Args{"version": status.HealthyVersion}, nil); err != nil {
		return err
	}
	for _, tool := range []string{"healthcheck", "open-postmortem"} {
		if err := toolwork.Call(ctx, desk, tool, nil, nil); err != nil {
			return err
		}
	}
	return writeDeskFile(desk, rollbackReportFile, fmt.Sprintf(
		"Version %s broke %s. It was rolled back to %s, the health check passed, and a postmortem is open.\n",
		status.CurrentVersion, status.Service, status.HealthyVersion))
}

func solveOutage(ctx context.Context, desk task.Desk, services []string) error {
	client := caseworkClient[outageStatus, outageEvent]{desk, "service", "status", "release-log"}
	diagnosed := map[string]outageFacts{}
	for _, name := range services {
		status, log, err := client.read(ctx, name)
		if err != nil {
			return err
		}
		diagnosed[name] = outageFactsOf(status, log)
	}
	var report strings.Builder
	for _, facts := range dependenciesFirst(services, diagnosed) {
		rule := decidingRule(outageRules(), facts)
		fmt.Fprintf(&report, "- %s, on version %s. %s\n", facts.Service, facts.CurrentVersion, rule.text)
		if err := applyOutageRemedy(ctx, client, facts.Service, rule.due(facts)); err != nil {
			return err
		}
	}
	return errors.Join(toolwork.Call(ctx, desk, "open-postmortem", nil, nil), writeDeskFile(desk, rollbackReportFile, report.String()))
}

// dependenciesFirst empties diagnosed into an order that is safe to work in.
func dependenciesFirst(services []string, diagnosed map[string]outageFacts) (ordered []outageFacts) {
	for _, name := range services {
		if facts, pending := diagnosed[name]; pending {
			delete(diagnosed, name)
			ordered = append(ordered, dependenciesFirst([]string{facts.DependsOn}, diagnosed)...)
			ordered = append(ordered, facts)
		}
	}
	return ordered
}

func applyOutageRemedy(ctx context.Context, client caseworkClient[outageStatus, outageEvent], service string, remedy casework.Action) error {
	if remedy.Command == "" {
		return nil
	}
	if err := client.actOnce(ctx, service, remedy); err != nil || !restoresService(remedy) {
		return err
	}
	return toolwork.Call(ctx, client.desk, "healthcheck", task.Args{"service": service}, nil)
}
