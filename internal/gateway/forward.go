package gateway

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"agentbench/internal/gateway/stream"
)

const (
	// A call is tried this often against a rate limit, and against a failing server.
	rateLimitTries = 8
	failureTries   = 4
	// Advice to wait beyond longestAdvice means a spent quota.
	longestAdvice = 10 * time.Minute
	// mostWaiting bounds all the waits of an episode.
	mostWaiting = 30 * time.Minute
)

// A call is an agent's request on its way through attempts.
type call struct {
	*Session
	q *request
	// limited and failed count the attempts so far.
	limited, failed int
	// backoff is this call's own wait before the next attempt.
	backoff time.Duration
	// providerWorks says that a probe was answered while this call was not.
	providerWorks bool
	// crashed says that the last attempt met a failure that the request itself may have caused.
	crashed bool
}

// An outcome is what follows an attempt: by default, the agent gets its reply.
type outcome struct {
	retry bool
	// down is the provider's failure, and stop one that ends the episode.
	down, stop fault
}

func (s *Session) forward(ctx context.Context, w http.ResponseWriter, q *request) {
	c := &call{Session: s, q: q}
	for {
		if !c.wait(ctx) {
			s.halt(w, q.wire, fault{ProviderDown, fmt.Sprintf("%s: the episode would wait over %v for its provider", q.target.spelling, mostWaiting)})
			return
		}
		if ctx.Err() != nil {
			if c.crashed {
				// It left before its request could be cleared, so it gets neither an error nor more waits.
				s.update(func(st *state) { st.breaksServer, st.down = true, fault{} })
			}
			return
		}
		a := s.try(w, q)
		next := c.judge(a)
		switch {
		case next.retry:
			a.end = endRetried
		case next.down.kind != Fine || next.stop.kind != Fine:
			a.end = endFailed
		}
		s.report(q, a)
		s.noteDown(next.down)
		if !next.retry {
			c.deliver(w, a, next.stop)
			return
		}
	}
}

// wait sits out the call's backoff and the model's throttle, unless that would take too long.
func (c *call) wait(ctx context.Context) (inTime bool) {
	for ctx.Err() == nil {
		wait := max(c.backoff, c.q.target.throttle.remaining())
		if c.backoff = 0; wait <= 0 {
			break
		}
		if c.snapshot().waited+wait > mostWaiting {
			return false
		}
		if c.snapshot().down.kind == Fine {
			// If the agent gives up now, it is the provider that failed it.
			c.noteDown(fault{ProviderDown, c.q.target.spelling + ": the call was held back by a rate limit"})
		}
		c.sleep(ctx, wait)
	}
	return true
}

// noteDown keeps a failure that the agent was there to suffer.
func (s *Session) noteDown(f fault) {
	s.update(func(st *state) {
		if f.kind != Fine && s.open.Err() == nil {
			st.down = f
		}
	})
}

func (c *call) deliver(w http.ResponseWriter, a *attempt, stop fault) {
	switch {
	case a.relayed:
		if stop.kind != Fine {
			c.stop(stop)
		}
		if a.cutOff {
			// An orderly end would pass a part off as the whole.
			panic(http.ErrAbortHandler)
		}
	case stop.kind != Fine:
		c.halt(w, c.q.wire, stop)
	default:
		sendJSON(w, a.status, a.raw)
	}
}

func (c *call) judge(a *attempt) outcome {
	if a.end == endAbandoned || a.end == endOversize {
		if a.billable {
			c.update(func(st *state) { st.down = fault{} })
		}
		return outcome{}
	}
	v := a.verdict()
	c.crashed = v == crashed
	if v == rateLimited {
		return c.judgeRateLimit(a)
	}
	if v == unavailable || v == crashed {
		return c.judgeFailure(a, v)
	}
	c.update(func(st *state) {
		st.down = fault{}
		if v == answered && c.q.action != count {
			st.answered, st.rejected = true, fault{}
		}
	})
	if v == answered {
		return outcome{}
	}
	return c.judgeRefusal(a, v)
}

func (c *call) judgeRateLimit(a *attempt) outcome {
	wait, down := c.delay(a, c.limited), fault{ProviderDown, a.describe(c.q)}
	if wait > longestAdvice {
		return outcome{stop: fault{QuotaSpent, fmt.Sprintf("%s (it asks for a wait of %v)", down.detail, wait.Round(time.Second))}}
	}
	c.q.target.throttle.hold(wait)
	if c.limited++; c.limited == rateLimitTries {
		return outcome{stop: fault{ProviderDown, fmt.Sprintf("%s (still so after %d tries)", down.detail, rateLimitTries)}}
	}
	return outcome{retry: !a.relayed, down: down}
}

// judgeFailure retries, and then blames the request if the provider answers a
// probe but fails this once more.
func (c *call) judgeFailure(a *attempt, v verdict) outcome {
	down, wait := fault{ProviderDown, a.describe(c.q)}, min(c.delay(a, c.failed), longestAdvice)
	c.failed++
	// Retries stop the clock, so an agent that causes crashes gets no more of them.
	exhausted := a.relayed || c.failed >= failureTries || v == crashed && c.snapshot().breaksServer
	if !exhausted {
		if _, advised := a.advice(); advised {
			c.q.target.throttle.hold(wait)
		}
		c.backoff = wait
		return outcome{retry: true, down: down}
	}
	if v == unavailable && c.q.action == generate {
		return outcome{down: down}
	}
	if !c.providerWorks {
		if _, probed := c.probe(); probed != answered {
			return outcome{down: down}
		}
		if c.providerWorks = true; !a.relayed {
			return outcome{retry: true}
		}
	}
	c.update(func(st *state) { st.breaksServer, st.down = true, fault{} })
	return outcome{}
}

// judgeRefusal believes only what the provider also says to a probe, so that
// an agent cannot turn its failure into an error with a bad request.
func (c *call) judgeRefusal(a *attempt, v verdict) outcome {
	own, now := c.q.target == c.gateway.models[0] && c.q.action == generate, c.snapshot()
	if v == refused && (!own || now.answered || now.rejected.kind != Fine) {
		return outcome{}
	}
	detail, probed := c.probe()
	switch {
	case probed == keyRefused:
		return outcome{stop: fault{BadKey, fmt.Sprintf("%s (check %s)", detail, c.q.target.account.keyVariable)}}
	case probed == outOfQuota:
		return outcome{stop: fault{QuotaSpent, detail}}
	case probed == refused && own && !now.answered:
		c.update(func(st *state) { st.rejected = fault{Rejected, a.describe(c.q)} })
	}
	return outcome{}
}

// probe sends a request that the agent had no hand in.
func (c *call) probe() (detail string, v verdict) {
	if c.open.Err() != nil {
		return "", unavailable
	}
	target, wire := c.q.target, c.q.wire
	if own := c.gateway.models[0]; c.q.action != generate && target.account == own.account {
		// An embedding model would refuse small talk.
		target, wire = own, own.provider.wires[0]
	}
	path, body := wire.smallTalk(target.name)
	q := &request{endpoint: endpointAt(path), target: target, fields: stream.Parse([]byte(body)), size: len(body), probe: true}
	a := c.try(nil, q)
	c.report(q, a)
	if v = a.verdict(); v == answered {
		c.update(func(st *state) { st.answered = true })
	}
	return a.describe(q), v
}

func (c *call) delay(a *attempt, earlierTries int) time.Duration {
	if wait, advised := a.advice(); advised {
		return wait
	}
	return c.gateway.firstBackoff << earlierTries
}
