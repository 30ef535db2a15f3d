package acp

import (
	"context"
	"errors"
	"testing"
	"time"

	"agentbench/internal/agent"
)

func TestEndings(t *testing.T) {
	play(t, "a stop reason", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.say("No."); p.reply(`{"stopReason":"refusal"}`); p.exitCode = 9 })
		r.wantEnding(t, agent.Ending{})
		same(t, "the timeline", r.timeline(), "message: No.; observation: The agent stopped for this reason: refusal")
	})
	play(t, "a crash", func(t *testing.T) {
		r := (&trial{sandbox: scriptedSandbox{latency: time.Second}}).run(t, func(p *peer) { p.begin(); p.say("Half"); p.exitCode = 139 })
		r.wantEnding(t, agent.Ending{ExitCode: 139})
		r.wantTrace(t, `{"type":"agent_message","text":"Half"}`)
		same(t, "the final message", r.final.String(), "Half")
	})
	play(t, "an exit seen before the reply", func(t *testing.T) {
		r := (&trial{sandbox: scriptedSandbox{latency: time.Second}}).run(t, func(p *peer) { p.begin(); p.end(); p.exitCode = 1 })
		r.wantEnding(t, agent.Ending{})
	})
	play(t, "a reply to nothing, then a crash", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.id = "99"; p.end(); p.exitCode = 4 })
		r.wantEnding(t, agent.Ending{ExitCode: 4})
	})
	play(t, "an error", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) {
			p.begin()
			p.fail(`{"code":-32603,"message":"Internal error","data":"model fell over"}`)
		})
		r.wantEnding(t, agent.Ending{ExitCode: 1})
		contains(t, "stderr", r.stderr.String(), `error -32603: Internal error: "model fell over"`)
	})
	play(t, "authentication", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.fail(`{"code":-32000,"message":"Expired"}`) })
		same(t, "the ending", r.ending, agent.Ending{ExitCode: 1, Unready: true})
		contains(t, "stderr", r.stderr.String(), "Expired", "--auth login")
	})
	play(t, "words after the reply", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.say("Do"); p.end(); p.hang(); p.say("ne.") })
		same(t, "the final message", r.final.String(), "Done.")
	})
	play(t, "an agent that stays", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.end(); time.Sleep(time.Hour); p.say("Late"); p.print("bye") })
		r.wantEnding(t, agent.Ending{})
		same(t, "the wait", r.took, exitGrace)
		same(t, "the timeline", r.timeline(), "")
		same(t, "stdout", r.stdout.String(), "bye\n")
	})
}

func TestDeadline(t *testing.T) {
	wantDeadline := func(t *testing.T, r *trial, took time.Duration) {
		if !errors.Is(r.err, context.DeadlineExceeded) {
			t.Errorf("err = %v", r.err)
		}
		same(t, "the time", r.took, took)
	}
	play(t, "cancels the turn, and later permissions", func(t *testing.T) {
		r := (&trial{deadline: time.Minute}).run(t, func(p *peer) {
			p.begin()
			p.update("tool_call", `"toolCallId":"a","title":"sleep"`)
			p.expect("session/cancel", `"sessionId":"s"`)
			contains(t, "the answer", p.ask("1", "session/request_permission", `{"options":[{"optionId":"y","kind":"allow_once"}]}`), `"outcome":{"outcome":"cancelled"}`)
			p.update("tool_call_update", `"toolCallId":"a","status":"cancelled"`)
			p.reply(`{"stopReason":"cancelled","usage":{"inputTokens":5,"outputTokens":1}}`)
		})
		wantDeadline(t, r, time.Minute)
		r.wantTrace(t,
			`{"type":"tool_call","tool_call_id":"a","kind":"other","title":"sleep","status":"cancelled","content":[]}`,
			`{"type":"agent_timeout","reason":"wall_clock_timeout","timeout_sec":60,"pending_tool_call_ids":["a"],"terminal_trajectory_complete":false}`)
		contains(t, "stdout", r.stdout.String(), `"input_tokens":5`)
	})
	play(t, "waits briefly for an agent that does not read", func(t *testing.T) {
		r := (&trial{deadline: time.Minute}).run(t, func(p *peer) { p.begin(); time.Sleep(time.Hour) })
		wantDeadline(t, r, time.Minute+cancelGrace)
	})
}

func TestIdleness(t *testing.T) {
	const limit = 10 * time.Minute
	for name, tc := range map[string]struct {
		work func(*peer)
		held time.Duration
		want time.Duration
	}{
		"silence":                {work: func(*peer) {}, want: limit},
		"text is life":           {work: func(p *peer) { time.Sleep(time.Minute); p.say("Hm") }, want: limit + time.Minute},
		"a held agent is spared": {work: func(*peer) {}, held: time.Hour, want: limit + time.Hour},
		"logs are not life": {work: func(p *peer) {
			time.Sleep(time.Minute)
			p.print("retrying")
			p.update("usage_update", `"used":1,"size":2`)
		}, want: limit},
		"a tool call pauses it": {work: func(p *peer) {
			p.update("tool_call", `"toolCallId":"a"`)
			time.Sleep(65 * time.Minute)
			p.update("tool_call_update", `"toolCallId":"a","status":"completed"`)
			p.update("tool_call_update", `"toolCallId":"a","status":"in_progress"`)
		}, want: limit + 65*time.Minute},
	} {
		play(t, name, func(t *testing.T) {
			began := time.Now()
			waited := func() time.Duration { return min(time.Since(began), tc.held) }
			r := (&trial{opts: Options{IdleTimeout: limit}, job: agent.Job{Waited: waited}}).run(t, func(p *peer) {
				p.begin()
				tc.work(p)
				p.expect("session/cancel")
				p.reply(`{"stopReason":"cancelled"}`)
			})
			r.wantEnding(t, agent.Ending{Stalled: true})
			same(t, "the time", r.took, tc.want)
			contains(t, "the trace", r.trace.String(), `"reason":"idle_timeout","timeout_sec":600,"pending_tool_call_ids":[],"terminal_trajectory_complete":true`)
		})
	}
	play(t, "zero is no limit", func(t *testing.T) {
		new(trial).run(t, func(p *peer) { p.begin(); time.Sleep(24 * time.Hour); p.end() }).wantEnding(t, agent.Ending{})
	})
}

func TestUsage(t *testing.T) {
	for usage, counts := range map[string]string{
		`{"inputTokens":10,"outputTokens":5,"totalTokens":15,"cachedReadTokens":8,"thoughtTokens":2}`:                          `"input_tokens":10,"model":"m/1","output_tokens":5`,
		`{"inputTokens":10,"outputTokens":5,"totalTokens":2000018,"cachedReadTokens":2000000,"cachedWriteTokens":3}`:           `"input_tokens":2000013,"model":"m/1","output_tokens":5`,
		`{"inputTokens":10,"outputTokens":5,"totalTokens":17,"cachedReadTokens":8,"cachedWriteTokens":null,"thoughtTokens":2}`: `"input_tokens":10,"model":"m/1","output_tokens":7`,
		`{"inputTokens":"many","outputTokens":5}`: "",
		`{"totalTokens":15}`:                      "",
		`null`:                                    "",
	} {
		play(t, usage, func(t *testing.T) {
			r := (&trial{job: agent.Job{Model: &gateway}}).run(t, func(p *peer) {
				p.begin()
				p.update("usage_update", `"used":100,"size":200`)
				p.reply(`{"stopReason":"end_turn","usage":` + usage + `}`)
			})
			if counts != "" {
				counts = "[AGENTBENCH_TOKENS]{" + counts + "}[/AGENTBENCH_TOKENS]\n"
			}
			same(t, "stdout", r.stdout.String(), counts)
		})
	}
}
