package daytona

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	mostFaults = 5
	// mostThrottled bounds all of one call's waits for a rate limit.
	mostThrottled = 5 * time.Minute
	firstBackoff  = 200 * time.Millisecond
	lastBackoff   = 30 * time.Second
)

// retry repeats attempt after a rate limit or a passing fault. With once, it
// does so only if the server cannot have acted.
func retry(ctx context.Context, once bool, attempt func() error) error {
	var faults int
	var throttled time.Duration
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := attempt()
		// The jitter keeps concurrent episodes from coming back together.
		wait := backoff/2 + rand.N(backoff/2)
		switch refused, _ := errors.AsType[*statusError](err); {
		case refused != nil && refused.status == http.StatusTooManyRequests:
			wait += refused.wait
			if throttled += wait; throttled > mostThrottled {
				return err
			}
		case neverSent(err) || (!once && isPassing(err)):
			if faults++; faults == mostFaults {
				return err
			}
		default:
			return err
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}

func neverSent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}

// isPassing reports a fault on the way, after which a request may or may not have taken effect.
func isPassing(err error) bool {
	switch statusOf(err) {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	_, isLink := errors.AsType[linkError](err)
	return isLink
}

// retryAfter returns the longest wait in Retry-After, or in the
// Retry-After-<bucket> that each of Daytona's rate limits has.
func retryAfter(header http.Header) time.Duration {
	var longest time.Duration
	for name := range header {
		if name != "Retry-After" && !strings.HasPrefix(name, "Retry-After-") {
			continue
		}
		value := header.Get(name)
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			longest = max(longest, time.Duration(min(seconds, 1e6)*float64(time.Second)))
		} else if at, err := http.ParseTime(value); err == nil {
			longest = max(longest, min(time.Until(at), 1e6*time.Second))
		}
	}
	return longest
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// poll calls done, less and less often, until it is true or fails.
func poll(ctx context.Context, done func() (bool, error)) error {
	for wait := 20 * time.Millisecond; ; wait = min(wait*3/2, 2*time.Second) {
		if finished, err := done(); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		} else if finished {
			return nil
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}
