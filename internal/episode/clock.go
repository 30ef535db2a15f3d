package episode

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// errDeadline is the cause with which a clock ends its context.
var errDeadline = fmt.Errorf("the agent's time is up: %w", context.DeadlineExceeded)

// A clock measures the agent's own time, over all stages. It stands still
// between them, and while the harness holds the agent up. It is safe for concurrent use.
type clock struct {
	limit time.Duration

	mu            sync.Mutex
	spent, waited time.Duration
	// since is when the totals were last brought up to date.
	since  time.Time
	pauses int
	// expire is set while a stage runs.
	expire context.CancelCauseFunc
	timer  *time.Timer
}

// start returns a context that ends at the limit, and a function that stops the clock.
func (c *clock) start(ctx context.Context) (_ context.Context, stop func()) {
	ctx, expire := context.WithCancelCause(ctx)
	c.change(func() { c.expire = expire })
	return ctx, func() {
		c.change(func() { c.expire = nil })
		expire(nil)
	}
}

// longestTurn stands for no limit. A Duration overflows not far beyond.
const longestTurn = 365 * 24 * time.Hour

// allow gives the agent this much more time, whatever it has spent. Zero is no limit.
func (c *clock) allow(more time.Duration) {
	c.change(func() { c.limit = c.spent + cmp.Or(more, longestTurn) })
}

// running reports whether it is the agent's turn.
func (c *clock) running() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.expire != nil
}

// pause stops the clock until resume is called. Pauses may overlap.
func (c *clock) pause() (resume func()) {
	c.change(func() { c.pauses++ })
	return sync.OnceFunc(func() { c.change(func() { c.pauses-- }) })
}

func (c *clock) read() (spent, waited time.Duration) {
	c.change(func() { spent, waited = c.spent, c.waited })
	return spent, waited
}

// change books the time so far, applies edit, and sets the timer to suit.
func (c *clock) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch {
	case c.expire == nil:
	case c.pauses > 0:
		c.waited += now.Sub(c.since)
	default:
		c.spent += now.Sub(c.since)
	}
	c.since = now
	edit()
	if c.timer != nil {
		c.timer.Stop()
	}
	if expire := c.expire; expire != nil && c.pauses == 0 {
		c.timer = time.AfterFunc(c.limit-c.spent, func() { expire(errDeadline) })
	}
}
