package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentbench/internal/gateway"
	"agentbench/internal/gateway/modeltest"
)

func TestTwoRateLimitsThenSuccess(t *testing.T) {
	everyWay(t, func(t *testing.T, wire gateway.Wire, streamed bool) {
		var tries atomic.Int32
		e, _ := scripted(t, gateway.Config{}, func(modeltest.Request) modeltest.Reply {
			if tries.Add(1) <= 2 {
				return modeltest.Reply{Status: 429, RetryAfter: "0.001"}
			}
			return modeltest.Reply{Text: "x"}
		})
		e.post(question(wire, streamed, "")).is(t, 200, `"x"`)
		e.ends(gateway.Fine, "", 0)
		if len(e.calls) != 1 || len(e.traced()) != 3 {
			t.Errorf("%d calls, trace %s", len(e.calls), &e.trace)
		}
	})
}

func TestHangingUpOnACrashEarnsNoError(t *testing.T) {
	server := modeltest.Start(t, always(modeltest.Reply{Status: 500}))
	ctx, giveUp := context.WithCancel(t.Context())
	session := gatewayTo(t, server.URL, server.Key, gateway.Config{}).Open(gateway.SessionOptions{Pause: func() func() {
		giveUp()
		return func() {}
	}})
	path, body := question(gateway.Chat, false, "")
	session.Handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, path+"?key="+session.Token(), strings.NewReader(body)))
	if end := session.Finish(); end.Kind != gateway.Fine {
		t.Errorf("ending = %+v", end)
	}
}

func TestEveryEpisodeWaitsOffItsClock(t *testing.T) {
	server := modeltest.Start(t, always(modeltest.Reply{Status: 429, RetryAfter: "300"}))
	g := gatewayTo(t, server.URL, server.Key, gateway.Config{})
	for range 2 {
		ctx, giveUp := context.WithCancel(t.Context())
		var resumed atomic.Bool
		session := g.Open(gateway.SessionOptions{Pause: func() func() {
			giveUp()
			return func() { resumed.Store(true) }
		}})
		path, body := question(gateway.Chat, false, "")
		session.Handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, path+"?key="+session.Token(), strings.NewReader(body)))
		if end := session.Finish(); end.Kind != gateway.ProviderDown || !resumed.Load() {
			t.Errorf("ending = %+v, resumed %v", end, resumed.Load())
		}
	}
	if n := len(server.Requests()); n != 1 {
		t.Errorf("the provider was called %d times, want once", n)
	}
}

func TestAProviderThatAlwaysFails(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		status           int
		retryAfter, body string
		kind             gateway.Kind
		detail           string
		stops            int32
	}{
		{429, "", `{"message":"slow down"}`, gateway.ProviderDown, "slow down (still so after 8 tries)", 1},
		{429, tomorrow, `{}`, gateway.QuotaSpent, "asks for a wait", 1},
		{429, "", `{"details":[{"retryDelay":"7200s"}]}`, gateway.QuotaSpent, "2h0m0s", 1},
		{429, "", `{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}`, gateway.QuotaSpent, "", 1},
		{429, "", `{"code":"insufficient_quota"}`, gateway.QuotaSpent, "", 1},
		{402, "", `{"message":"Insufficient Balance"}`, gateway.QuotaSpent, "Insufficient Balance", 1},
		{400, "", `{"message":"Your credit balance is too low."}`, gateway.QuotaSpent, "", 1},
		{401, "", `{}`, gateway.BadKey, "check LITELLM_API_KEY", 1},
		{400, "", `{"details":[{"reason":"API_KEY_INVALID"}]}`, gateway.BadKey, "", 1},
		{404, "", `{"message":"no such model"}`, gateway.Rejected, "no such model", 0},
		{500, "", `{}`, gateway.ProviderDown, "HTTP 500", 0},
		{529, "", `{}`, gateway.ProviderDown, "HTTP 529", 0},
		{200, "", `{"code":503}`, gateway.ProviderDown, "", 0},
	} {
		e := behind(t, gateway.Config{}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"error":%s}`, c.body)
		})
		e.ask("one")
		e.ask("two")
		e.ends(c.kind, c.detail, c.stops)
	}
}

func TestAnUnreachableProvider(t *testing.T) {
	e := behind(t, gateway.Config{}, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	e.ask("").is(t, http.StatusBadGateway, "cannot reach")
	e.ends(gateway.ProviderDown, "cannot reach", 0)
	if e.pauses.Load() != 3 {
		t.Errorf("%d pauses, want 3", e.pauses.Load())
	}
}

func TestABadRequestIsTheAgentsOwnFailure(t *testing.T) {
	for _, refusal := range []modeltest.Reply{{Status: 400}, {Status: 401}, {Status: 402}, {Status: 403}, {Status: 404}, {Status: 500}, {Status: 502}, {Status: 429, Text: "Request too large"}} {
		everyWay(t, func(t *testing.T, wire gateway.Wire, streamed bool) {
			e, _ := scripted(t, gateway.Config{}, func(r modeltest.Request) modeltest.Reply {
				if strings.Contains(r.Text, "poison") {
					return refusal
				}
				return modeltest.Reply{}
			})
			e.post(question(wire, streamed, "poison")).is(t, refusal.Status, "")
			paused := e.pauses.Load()
			e.post(question(wire, streamed, "poison")).is(t, refusal.Status, "")
			e.ends(gateway.Fine, "", 0)
			if e.pauses.Load() != paused {
				t.Error("bad requests keep stopping the clock")
			}
		})
	}
}

func TestOnlyAFailureAtTheLastCallCounts(t *testing.T) {
	e, _ := scripted(t, gateway.Config{}, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Text, "early") {
			return modeltest.Reply{Status: 503}
		}
		return modeltest.Reply{}
	})
	e.ask("early").is(t, 503, "")
	e.ask("later").is(t, 200, "")
	e.ends(gateway.Fine, "", 0)
}

func TestAStreamThatFails(t *testing.T) {
	for last, kind := range map[string]gateway.Kind{
		firstChunk: gateway.ProviderDown,
		`{"type":"error","error":{"type":"overloaded_error"}}`: gateway.ProviderDown,
		`{"type":"error","code":"insufficient_quota"}`:         gateway.QuotaSpent,
		`{"error":{"code":"context_length_exceeded"}}`:         gateway.Rejected,
	} {
		e := behind(t, gateway.Config{}, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("User-Agent") == "agentbench" {
				fmt.Fprintf(w, `{"error":%s}`, last)
				return
			}
			event(w, firstChunk)
			event(w, last)
		})
		got := e.post(question(gateway.Chat, true, ""))
		if end := e.Finish(); end.Kind != kind || (got.err != nil) != (last == firstChunk) || e.calls[0].Metered {
			t.Errorf("%s: ending %+v, reply %+v, calls %+v", last, end, got, e.calls)
		}
	}
}
