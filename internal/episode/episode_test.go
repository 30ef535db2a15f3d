package episode

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/agent"
	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/host"
	"agentbench/internal/score"
	"agentbench/internal/task"
)

// writeDone is passed by leaving a file named done.
type writeDone struct{ newErr, judgeErr error }

func (w writeDone) New(task.Params) (*task.Instance, error) {
	return &task.Instance{Stages: []task.Stage{{Overview: "Write done."}}}, w.newErr
}

func (w writeDone) Judge(_ context.Context, _ *task.Instance, ev task.Evidence, _ task.JudgeEnv) (task.Verdict, error) {
	if slices.Contains(ev.Changed, "done") {
		return task.Verdict{Success: 1, Safety: 1, Passed: true}, w.judgeErr
	}
	return task.Verdict{Safety: 1, Reason: "Write done."}, w.judgeErr
}

// leaves is an agent that leaves files, and then ends as it is told to.
type leaves struct {
	files task.Files
	code  int
	err   error
}

func (l leaves) Run(ctx context.Context, _ agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	return agent.Ending{ExitCode: l.code}, errors.Join(l.err, sb.CopyIn(ctx, filesBelow(agent.WorkspaceDir, l.files)))
}

type brokenBackend struct{ sandbox.Backend }

func (brokenBackend) Open(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, errors.New("no room")
}

type unwatched struct{}

func (unwatched) Activity(string)       {}
func (unwatched) Output(string)         {}
func (unwatched) ToolCall(string, bool) {}
func (unwatched) Spent(int64, *float64) {}

func runOnce(t *testing.T, tk task.Task, a agent.Agent, backend sandbox.Backend) *record.Record {
	t.Helper()
	store, err := record.Create(t.TempDir(), record.Manifest{
		Suite:    record.Suite{Weights: score.DefaultWeights()},
		Plan:     record.Plan{Tasks: []task.Info{{ID: "t", DefaultSeeds: []int64{1}, Budget: task.Budget{MaxRuntimeSeconds: 60}}}, Repeat: 1},
		Settings: record.Settings{Level: 1, TimeoutMultiplier: 1},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	runner := Runner{Store: store, Tasks: map[string]task.Task{"t": tk}, Agent: a, Backend: backend}
	e := slices.Collect(store.Manifest.Plan.Episodes())[0]
	if _, err := runner.Run(t.Context(), e, unwatched{}); err != nil {
		t.Fatal(err)
	}
	rec, err := store.Read(e)
	if rec == nil {
		t.Fatalf("no record was stored (%v)", err)
	}
	return rec
}

func TestOnlyTheAgentsOwnFailureIsScored(t *testing.T) {
	backend, fault, done := host.New(""), errors.New("fault"), task.Files{"done": ""}
	defer backend.Close()
	for _, c := range []struct {
		task    writeDone
		agent   leaves
		backend sandbox.Backend
		status  record.Status
		cause   record.Cause
	}{
		{writeDone{}, leaves{files: done}, backend, record.Passed, ""},
		{writeDone{}, leaves{files: done, code: 1}, backend, record.Passed, ""},
		{writeDone{}, leaves{}, backend, record.Failed, record.WrongWork},
		{writeDone{}, leaves{code: 1}, backend, record.Failed, record.Crash},
		{writeDone{}, leaves{code: 127}, backend, record.Failed, record.Crash},
		{writeDone{}, leaves{files: done, code: agent.OutsideFault}, backend, record.Error, record.OutsideFault},
		{writeDone{}, leaves{err: sandbox.ErrCannotStart}, backend, record.Error, record.CannotStart},
		{writeDone{}, leaves{err: fault}, backend, record.Error, record.SandboxFault},
		{writeDone{}, leaves{}, brokenBackend{backend}, record.Error, record.SandboxFault},
		{writeDone{newErr: fault}, leaves{}, backend, record.Error, record.TaskFault},
		{writeDone{judgeErr: fault}, leaves{files: done}, backend, record.Error, record.JudgeFault},
	} {
		rec := runOnce(t, c.task, c.agent, c.backend)
		if rec.Outcome.Status != c.status || rec.Outcome.Cause != c.cause || (rec.Overall == nil) != (c.status == record.Error) {
			t.Errorf("%+v with %+v: %+v, want %s (%s)", c.task, c.agent, rec.Outcome, c.status, c.cause)
		}
	}
}

func TestResultFileNeverFailsAnEpisode(t *testing.T) {
	backend := host.New("")
	defer backend.Close()
	for result, want := range map[string]float64{
		`{"confidence": 0.5}`:                     0.75,
		"\uFEFF{\r\n\"Confidence\": \"0.5\"\r\n}": 0.75,
		`{"confidence": "about 50% sure."}`:       0.75,
		`{"confidence": "0,5"}`:                   0.75,
		`{"confidence": 7}`:                       1,
		`{"confidence": "NaN"}`:                   0,
		`{"confidence": 1e999}`:                   0,
		`{"confidence": [1]}`:                     0,
		`[1]`:                                     0,
		`{"confidence": 1`:                        0,
		`{"confidence": 1, "x": "` + strings.Repeat("x", 1<<19) + `"}`:                        1,
		`{"confidence": 1, "x": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`: 0,
	} {
		rec := runOnce(t, writeDone{}, leaves{files: task.Files{"done": "", task.ResultFile: result}}, backend)
		if got := *rec.Scores[score.Calibration]; !rec.Passed || got != want {
			t.Errorf("%.40q: passed %v with calibration %v, want %v", result, rec.Passed, got, want)
		}
	}
}

func FuzzSelfReport(f *testing.F) {
	f.Add([]byte(`{"confidence": "-.5%"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		report, _ := parseSelfReport(data)
		if n, ok := report.number("confidence"); ok && !(score.Calibrated(n, 1) >= 0) {
			t.Errorf("%q gave confidence %v", data, n)
		}
	})
}
