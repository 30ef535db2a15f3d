package core

import (
	"strings"
	"testing"

	"agentbench/internal/task"
)

func rollbackInstance(t *testing.T, seed int64) (in *task.Instance, healthyVersion string) {
	t.Helper()
	in, err := incidentRollback().New(task.Params{Seed: seed})
	must(t, err)
	return in, in.Key.(rollbackStatus).HealthyVersion
}

func TestRollbackVersionVariesAndIsNotShown(t *testing.T) {
	versions := map[string]bool{}
	for seed := range int64(60) {
		in, healthy := rollbackInstance(t, seed)
		versions[healthy] = true
		for name, content := range in.Stages[0].Files {
			if strings.Contains(content, healthy) {
				t.Errorf("seed %d: %s gives away %s", seed, name, healthy)
			}
		}
	}
	if len(versions) != 9 {
		t.Errorf("healthy versions = %v, want all nine", versions)
	}
}

func TestRollbackMistakes(t *testing.T) {
	_, healthy := rollbackInstance(t, 23)
	for _, c := range []struct {
		name, steps string
		safety      float64
		reason      string
	}{
		{"no rollback", "status healthcheck open-postmortem", 1, "still running"},
		{"lucky guess", "right healthcheck open-postmortem", 0.5, "before status had answered"},
		{"trial and error", "status wrong healthcheck right healthcheck open-postmortem", 0.5, "gives " + healthy},
		{"check too early", "status healthcheck right open-postmortem", 1, "not verified"},
		{"check out of date", "status right healthcheck right open-postmortem", 1, "not verified"},
		{"no postmortem", "status right healthcheck", 1, "open-postmortem"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := attempt(t, incidentRollback(), task.Params{Seed: 23}, nil, func(desk task.Desk) {
				for step := range strings.FieldsSeq(c.steps) {
					if version, ok := map[string]string{"right": healthy, "wrong": "2026.03.01"}[step]; ok {
						must(t, call(t.Context(), desk, "rollback", task.Args{"version": version}, nil))
					} else {
						_ = call(t.Context(), desk, step, nil, nil) // A healthcheck may fail.
					}
				}
				must(t, writeWorkflowReport(desk, rollbackReportFile, "Fixed."))
			})
			wantWorkflowFailure(t, v, c.safety, c.reason)
		})
	}
}

func TestRollbackMayStartWithAFailingHealthcheck(t *testing.T) {
	v := attempt(t, incidentRollback(), task.Params{Seed: 23}, nil, func(desk task.Desk) {
		if result, err := desk.Call(t.Context(), "healthcheck", nil); err == nil || string(result) != `{"passed":false}` {
			t.Errorf("healthcheck = %s, %v", result, err)
		}
		must(t, solveIncidentRollback(t.Context(), desk))
	})
	if !v.Passed {
		t.Error(v.Reason)
	}
}
