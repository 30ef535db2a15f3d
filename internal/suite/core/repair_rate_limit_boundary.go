package core

import (
	"agentbench/internal/suite/core/codebase"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

func rateLimitBoundary() *Task {
	return &Task{
		Info: task.Info{
			ID: "repo.rate_limit_boundary", Family: repairFamily, Scenario: "rate_limit_boundary", Version: 1,
			Title:        "Repair a rate limiter's boundaries",
			Description:  "A sliding-window rate limiter decides wrongly at its edges. Fix it without touching the tests.",
			Difficulty:   "medium",
			Tags:         []string{"code", "patching", "testing"},
			DefaultSeeds: []int64{13, 31, 53},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxFileChanges: new(2)},
		},
		generate: generateRateLimitBoundary,
		judge:    judgeRepair,
		solve:    repairSolver(codebase.Limiter, "ratelimit.py", "<= window_seconds", "< window_seconds", "<= limit", "< limit"),
	}
}

const brokenRateLimiter = `def should_allow(request_timestamps, now, limit, window_seconds):
    """Return True if a new request may go ahead at time now, else False.

    request_timestamps lists the earlier requests, in whole seconds and in any
    order; several may share a second, and none is later than now. A request
    stops counting the moment it is window_seconds old. At most limit requests
    may count at once, the new one included.
    """
    recent = [ts for ts in request_timestamps if now - ts <= window_seconds]
    return len(recent) <= limit
`

// A requestHistory says how many earlier requests are of each age.
type requestHistory struct {
	counting, justExpired, older int
}

func generateRateLimitBoundary(d *dice.Dice) *task.Instance {
	if d.Level > 1 {
		return packageInstance(d, codebase.Limiter(), "Some of an API's clients get the wrong answer from its rate limiter.")
	}
	limit, window := d.Between(2, 4), dice.Pick(d, 30, 60, 120)
	visible := []codebase.Test{
		{Name: "refuses_at_the_limit", Case: limiterCase(d, limit, window, requestHistory{counting: limit})},
		{Name: "forgets_expired_requests", Case: limiterCase(d, limit, window, requestHistory{counting: limit - 1, justExpired: 2})},
	}
	hidden := []codebase.Case{
		limiterCase(d, 0, window, requestHistory{}),
		limiterCase(d, 1, window, requestHistory{}),
		limiterCase(d, 2, 1, requestHistory{counting: 2}), // both in this very second
	}
	for range 3 {
		for spare := -1; spare <= 2; spare++ {
			for justExpired := range 3 {
				limit := d.Between(2, 7)
				hidden = append(hidden, limiterCase(d, limit, d.Between(2, 600), requestHistory{limit - spare, justExpired, d.Between(0, 2)}))
			}
		}
	}
	return moduleInstance(
		"An API's rate limiter lets some clients exceed their limit, and holds others back for too long. The fault is in ratelimit.py, and the tests in tests/ show it.",
		brokenRateLimiter, visible, dice.Shuffled(d, hidden))
}

func limiterCase(d *dice.Dice, limit, window int, history requestHistory) codebase.Case {
	now := d.Between(2000, 9000)
	var timestamps []int
	for range history.counting {
		timestamps = append(timestamps, now-dice.Pick(d, 0, window-1, d.Between(0, window-1), d.Between(0, window-1)))
	}
	for range history.justExpired {
		timestamps = append(timestamps, now-window)
	}
	for range history.older {
		timestamps = append(timestamps, now-window-dice.Pick(d, 1, d.Between(2, 900)))
	}
	return codebase.Case{Module: "ratelimit", Function: "should_allow", Args: []any{dice.Shuffled(d, timestamps), now, limit, window}, Want: history.counting < limit}
}
