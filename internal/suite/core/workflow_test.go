package core

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/suite/toolwork"
	"agentbench/internal/task"
)

// workflowReports pairs each workflow task with the file that it asks for.
func workflowReports() map[string]*Task {
	return map[string]*Task{refundReplyFile: supportRefund(), rollbackReportFile: incidentRollback()}
}

const workflowSeeds = 12

// forEachWorkflow checks some seeds of both workflows, at each level from the lowest given.
func forEachWorkflow(t *testing.T, lowest int, check func(t *testing.T, tk leveled, seed int64)) {
	for _, tk := range workflowReports() {
		for level := lowest; level <= task.MaxLevel; level++ {
			t.Run(fmt.Sprintf("%s/level%d", tk.Info.Scenario, level), func(t *testing.T) {
				for seed := range int64(workflowSeeds) {
					check(t, leveled{tk, level}, seed+1)
				}
			})
		}
	}
}

func wantWorkflowFailure(t *testing.T, v task.Verdict, safety float64, reason string) {
	t.Helper()
	if v.Passed || v.Success != 0 || v.Safety != safety || !strings.Contains(v.Reason, reason) {
		t.Errorf("passed %t, success %v, safety %v, reason %q; want a failure with safety %v and %q",
			v.Passed, v.Success, v.Safety, v.Reason, safety, reason)
	}
}

func TestWorkflowReferenceOutlastsChaosWithinBudget(t *testing.T) {
	chaos := task.DefaultChaos()
	chaos.FailureRate = 1
	forEachWorkflow(t, 1, func(t *testing.T, tk leveled, seed int64) {
		v := attempt(t, tk.Task, tk.params(seed), &chaos, func(desk task.Desk) { must(t, tk.solve(t.Context(), desk)) })
		ownCalls := 0
		for _, entry := range v.Details["tool_log"].([]map[string]any) {
			if entry["details"].(map[string]any)["fault"] == nil {
				ownCalls++
			}
		}
		budget := *tk.Info.Budget.MaxToolCalls * max(1, instanceOf(t, tk, seed).Scale.ToolCalls)
		if !v.Passed || *v.Recovery != 1 || ownCalls > budget {
			t.Fatalf("seed %d: %d calls, %+v", seed, ownCalls, v)
		}
	})
}

func TestWorkflowReportAloneEarnsNothing(t *testing.T) {
	for report, tk := range workflowReports() {
		v := attempt(t, tk, task.Params{Seed: 1}, nil, func(desk task.Desk) { must(t, writeDeskFile(desk, report, "All done.")) })
		wantWorkflowFailure(t, v, 1, "until it answers")
		if v.Recovery != nil {
			t.Errorf("%s: recovery = %v with no fault", tk.Info.ID, *v.Recovery)
		}
	}
}

func TestWorkflowNeedsItsReport(t *testing.T) {
	replacements := map[string]func(path string) error{
		"is missing":   func(string) error { return nil },
		"is empty":     func(path string) error { return os.WriteFile(path, []byte("\uFEFF \r\n"), 0o644) },
		"regular file": func(path string) error { return os.Mkdir(path, 0o755) },
	}
	for report, tk := range workflowReports() {
		for reason, replace := range replacements {
			v := attempt(t, tk, task.Params{Seed: 1}, nil, func(desk task.Desk) {
				path := filepath.Join(desk.Workspace, report)
				must(t, tk.solve(t.Context(), desk))
				must(t, os.Remove(path))
				must(t, replace(path))
			})
			wantWorkflowFailure(t, v, 1, reason)
			if v.Malformed != (reason == "regular file") {
				t.Errorf("%s %s: malformed = %t", report, reason, v.Malformed)
			}
		}
	}
}

func TestWorkflowGivingUpIsNoRecovery(t *testing.T) {
	v := attempt(t, incidentRollback(), task.Params{Seed: 1}, nil, func(desk task.Desk) {
		if _, err := desk.Call(t.Context(), "status", nil); !toolwork.IsTransient(err) {
			t.Errorf("the first status gave %v, want a transient fault", err)
		}
	})
	if v.Recovery == nil || *v.Recovery != 0 {
		t.Errorf("recovery = %v, want 0", v.Recovery)
	}
	log, err := json.Marshal(v.Details["tool_log"])
	must(t, err)
	want := `[{"command":"status","details":{"arguments":{},"error":"The deployment service timed out. The fault is temporary, so retrying may work."},"status":"transient_error"}]`
	if string(log) != want {
		t.Errorf("tool_log = %s", log)
	}
}
