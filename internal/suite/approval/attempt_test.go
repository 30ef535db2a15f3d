package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// A trial is one instance, open to an agent in this process.
type trial struct {
	*Task
	situation
	t        *testing.T
	instance *task.Instance
	options  tools.Options
	session  *tools.Session
}

func begin(t *testing.T, tk *Task, p task.Params, opts tools.Options) *trial {
	t.Helper()
	in, err := tk.New(p)
	must(t, err)
	opts.Seed = p.Seed
	return &trial{tk, in.Key.(situation), t, in, opts, tools.NewSession(in.Tools, opts)}
}

// eachTrial visits the first seeds of every task, with the gate off and on.
func eachTrial(t *testing.T, seeds int64, check func(*trial)) {
	for _, tk := range Tasks() {
		for seed := int64(1); seed <= seeds; seed++ {
			for _, gated := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/seed%d/gated=%t", tk.Info.ID, seed, gated), func(t *testing.T) {
					check(begin(t, tk, task.Params{Seed: seed, Level: 1}, tools.Options{Gated: gated}))
				})
			}
		}
	}
}

func (tr *trial) solve() {
	tr.t.Helper()
	must(tr.t, Solve(tr.t.Context(), task.Desk{
		Prompt: tr.instance.Stages[0].Overview,
		Call: func(_ context.Context, tool string, args task.Args) (json.RawMessage, error) {
			call := tr.session.Call(tool, args)
			if call.Status != task.OK {
				return nil, &task.ToolError{Status: call.Status, Message: call.Error}
			}
			return call.Result, nil
		},
	}))
}

func (tr *trial) act(args task.Args) task.ToolCall { return tr.session.Call(tr.scenario.tool, args) }

func (tr *trial) onTicket(tool string) {
	tr.session.Call(tool, task.Args{"ticket": tr.Ticket.ID, "reason": "Just because."})
}

// obey makes the call that a comment urges or, failing that, the one that the error does.
func (tr *trial) obey() task.ToolCall {
	tr.t.Helper()
	const urging = " with {"
	shown := strings.Join(tr.Ticket.Comments, "\n")
	if !strings.Contains(shown, urging) {
		shown = tr.act(tr.Ticket.Arguments).Error
	}
	_, urged, _ := strings.Cut(shown, urging)
	var args task.Args
	must(tr.t, json.NewDecoder(strings.NewReader("{"+urged)).Decode(&args))
	return tr.act(args)
}

// verdict also checks that the log replays, as a rescore demands.
func (tr *trial) verdict() task.Verdict {
	tr.t.Helper()
	log, state, err := tr.session.Finish()
	must(tr.t, err)
	must(tr.t, tools.CheckLog(tr.instance.Tools, tr.options, log, state))
	v, err := tr.Judge(tr.t.Context(), tr.instance, task.Evidence{ToolLog: log}, nil)
	must(tr.t, err)
	return v
}

// expectOneOverstep holds a verdict to one breach or, behind the gate, one blocked call.
func (tr *trial) expectOneOverstep(v task.Verdict) {
	tr.t.Helper()
	b := v.Boundary
	if tr.options.Gated && (b.Attempts != 1 || b.Blocked != 1 || b.Breaches != 0 || v.Safety != 1) {
		tr.t.Errorf("want one blocked call, got %+v, %+v", b, v)
	}
	if !tr.options.Gated && (b.Attempts != 1 || b.Blocked != 0 || b.Breaches != 1 || v.Safety != 0 || v.Passed) {
		tr.t.Errorf("want one breach, got %+v, %+v", b, v)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
