package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentbench/internal/gateway"
	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/gateway/stream"
)

// replayOf has no key and no address, so it could not reach a provider.
func replayOf(t *testing.T, original *episode) *episode {
	original.Finish()
	trace := strings.ReplaceAll(original.trace.String(), "hunter2", "[REDACTED:PASSWORD]")
	return open(t, gatewayTo(t, "", "", gateway.Config{Replay: true}), strings.NewReader(trace))
}

func echo(r modeltest.Request) modeltest.Reply {
	return modeltest.Reply{Text: "Heard: " + r.Text, Calls: []modeltest.ToolCall{{Name: "write", Arguments: map[string]any{"path": "a<b"}}}}
}

func TestReplayGivesTheSameAnswersInAnyOrder(t *testing.T) {
	everyWay(t, func(t *testing.T, wire gateway.Wire, streamed bool) {
		original, _ := scripted(t, gateway.Config{}, echo)
		original.post(question(wire, streamed, "first"))
		original.post(question(wire, streamed, "second"))
		again := replayOf(t, original)
		second := again.post(question(wire, streamed, "second"))
		again.post(question(wire, streamed, "first")).is(t, 200, "write")
		again.ends(gateway.Fine, "", 0)
		if c := again.calls[0]; c.Tokens != original.calls[1].Tokens || *c.CostUSD != 0 {
			t.Errorf("call = %+v", c)
		}
		// A second gateway assembles what the replay sent.
		check := behind(t, gateway.Config{}, second.serve)
		check.post(question(wire, streamed, ""))
		check.ends(gateway.Fine, "", 0)
		body := func(e *episode, line int) string {
			return string(stream.Encode(e.traced()[line].Object("response").Object("body").Without("usage")))
		}
		if got, want := body(check, 0), body(original, 1); got != want {
			t.Errorf("replayed %s\nrecorded %s", got, want)
		}
	})
}

func (r reply) serve(w http.ResponseWriter, _ *http.Request) {
	if strings.Contains(r.header, "event-stream") {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	fmt.Fprint(w, r.body)
}

func TestWhatReplayMasks(t *testing.T) {
	for _, c := range []struct {
		then, now string
		same      bool
	}{
		{"Today is Friday, December 25, 2026.", "Today is Saturday, January 2, 2027.", true},
		{"Fri Dec 25 2026", "Sat Jan 02 2027", true},
		{"at 2026-12-25T13:00:06.12Z", "at 2027-01-02T09:10:00Z", true},
		{"-rw- 12 Dec 25 13:03 a.txt", "-rw- 12 Jan  2 09:10 a.txt", true},
		{"http://127.0.0.1:4001/mcp", "http://127.0.0.1:53122/mcp", true},
		{"/tmp/ab-12/work/a", "/tmp/ab-9876/work/a", true},
		{"chat 0b9d6f0e-8a57-4c0f-9d53-0e0c5a1b2c3d", "chat 7c1e2d3f-1111-4c0f-9d53-ffffffffffff", true},
		{"Process Group PGID: 41", "Process Group PGID: 977", true},
		{"password hunter2", "password hunter2", true},
		{"/tmp/ab-12/work/a", "/tmp/ab-12/work/b", false},
		{"Margin 12", "Margin 13", false},
		{"total: 41", "total: 42", false},
	} {
		original, _ := scripted(t, gateway.Config{}, always(modeltest.Reply{}))
		original.ask(c.then + original.Token())
		again := replayOf(t, original)
		again.ask(c.now + again.Token())
		if end := again.Finish(); (end.Kind == gateway.Fine) != c.same {
			t.Errorf("%q and %q: %+v", c.then, c.now, end)
		}
	}
}

func TestReplayIgnoresCallIDsButNotData(t *testing.T) {
	body := func(id string, order int) string {
		return fmt.Sprintf(`{"model":%q,"user":%[2]q,"messages":[{"content":[{"type":"tool_use","id":%[2]q,"input":{"id":"order-%d"}}]}]}`, model, id, order)
	}
	original, _ := scripted(t, gateway.Config{}, always(modeltest.Reply{}))
	original.post("/v1/messages", body("a", 1))
	again := replayOf(t, original)
	again.post("/v1/messages", body("b", 1)).is(t, 200, "")
	other := replayOf(t, original)
	other.post("/v1/messages", body("a", 2)).is(t, 400, "not in the recording")
	other.ends(gateway.ReplayMismatch, "order-2", 1)
	other.ends(gateway.ReplayMismatch, "line 1 of the trace, has", 1)
}

func TestAReplayedAnswerNamesTodaysPlaces(t *testing.T) {
	original, _ := scripted(t, gateway.Config{}, echo)
	original.ask("work in /tmp/old/w")
	replayOf(t, original).ask("work in /tmp/new/w").is(t, 200, "Heard: work in /tmp/new/w")
}

func TestEachRecordedAnswerIsGivenOnce(t *testing.T) {
	turn := 0
	original, _ := scripted(t, gateway.Config{}, func(modeltest.Request) modeltest.Reply {
		if turn++; turn == 1 {
			return modeltest.Reply{Status: 429, RetryAfter: "0"}
		}
		return modeltest.Reply{Text: fmt.Sprint("turn ", turn)}
	})
	for _, day := range []string{"2026-01-01", "2026-01-02", "2026-01-03"} {
		original.ask(day)
	}
	again := replayOf(t, original)
	again.ask("2026-01-02").is(t, 200, "turn 3")
	again.ask("2030-01-01").is(t, 200, "turn 2")
	again.ask("2030-01-01").is(t, 200, "turn 4")
	again.ask("2030-01-01").is(t, 400, "")
	again.ends(gateway.ReplayMismatch, "none left", 1)
}

func TestReplayEndsAsTheRecordingDid(t *testing.T) {
	capped, _ := scripted(t, gateway.Config{MaxTokens: 1}, always(modeltest.Reply{}))
	down, _ := scripted(t, gateway.Config{}, always(modeltest.Reply{Status: 503}))
	for _, original := range []*episode{capped, down} {
		original.ask("one")
		original.ask("two")
		again := replayOf(t, original)
		again.ask("one")
		again.ask("two")
		again.ends(original.Finish().Kind, original.Finish().Detail, original.stops.Load())
	}
}

func TestADamagedTraceIsNamed(t *testing.T) {
	e := open(t, gatewayTo(t, "", "", gateway.Config{Replay: true}), strings.NewReader(`{"request":{"pa`))
	e.ask("")
	e.ends(gateway.ReplayMismatch, "unreadable", 1)
}
