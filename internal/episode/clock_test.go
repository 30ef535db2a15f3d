package episode

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestClockCountsOnlyTheAgentsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &clock{limit: time.Minute}
		_, stop := c.start(t.Context())
		time.Sleep(20 * time.Second)
		stop()
		time.Sleep(time.Hour) // between stages

		ctx, stop := c.start(t.Context())
		defer stop()
		first, second := c.pause(), c.pause()
		time.Sleep(time.Hour)
		first()
		first()
		time.Sleep(time.Hour)
		second()
		resumed := time.Now()
		<-ctx.Done()
		spent, waited := c.read()
		if left := time.Since(resumed); left != 40*time.Second || spent != time.Minute || waited != 2*time.Hour || !errors.Is(context.Cause(ctx), errDeadline) {
			t.Errorf("ended %v after the pause, with %v spent and %v waited: %v", left, spent, waited, context.Cause(ctx))
		}
	})
}
