package core

import (
	"agentbench/internal/suite/core/codebase"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

func timezoneWindow() *Task {
	return &Task{
		Info: task.Info{
			ID: "repo.timezone_window", Family: repairFamily, Scenario: "timezone_window", Version: 1,
			Title:        "Repair a time zone conversion",
			Description:  "A scheduler shows maintenance windows at the wrong local time. Fix it without touching the tests.",
			Difficulty:   "medium",
			Tags:         []string{"code", "verification", "patching"},
			DefaultSeeds: []int64{11, 29, 47},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxFileChanges: new(2)},
		},
		generate: generateTimezoneWindow,
		judge:    judgeRepair,
		solve:    repairSolver(codebase.Scheduler, "scheduler.py", "- offset_minutes", "+ offset_minutes"),
	}
}

const minutesPerDay = 1440

const brokenScheduler = `MINUTES_PER_DAY = 1440


def utc_window_to_local(start_utc_minutes, duration_minutes, offset_minutes):
    """Return a window's (start, end) on the local clock.

    Times are whole minutes after midnight, from 0 to 1439, and wrap around at
    midnight. The duration is 0 or more. The offset is how far the local clock
    is ahead of UTC: 60 for UTC+1, and -300 for UTC-5.
    """
    local_start = (start_utc_minutes - offset_minutes) % MINUTES_PER_DAY
    local_end = (local_start + duration_minutes) % MINUTES_PER_DAY
    return local_start, local_end
`

func generateTimezoneWindow(d *dice.Dice) *task.Instance {
	if d.Level > 1 {
		return packageInstance(d, codebase.Scheduler(), "Some customers are sent wrong notices of maintenance windows.")
	}
	// Under 12 hours, at which adding and subtracting would agree.
	offset := func() int { return 15 * d.Between(4, 44) }
	duration := func() int { return 15 * d.Between(1, 16) }
	visible := []codebase.Test{
		{Name: "east_of_utc", Case: windowCase(d.Between(0, 500), duration(), offset())},
		{Name: "west_of_utc", Case: windowCase(d.Between(700, 1200), duration(), -offset())},
		{Name: "wraps_to_the_next_day", Case: windowCase(d.Between(1380, 1439), duration(), offset())},
		{Name: "wraps_to_the_day_before", Case: windowCase(d.Between(0, 59), duration(), -offset())},
	}
	east, length := offset(), duration()
	hidden := []codebase.Case{
		windowCase(minutesPerDay-east, length, east), // starts at midnight
		windowCase(minutesPerDay-east-1, length, east),
		windowCase(minutesPerDay-east-length, length, east), // ends at midnight
		windowCase(east, length, -east),
		windowCase(east-1, length, -east),
		windowCase(0, 0, 0),
		windowCase(1439, 1, 0),
		windowCase(d.Between(0, 1439), minutesPerDay, 840),
		windowCase(d.Between(0, 1439), d.Between(1441, 4000), -720),
	}
	for range 31 {
		hidden = append(hidden, windowCase(d.Between(0, 1439), d.Between(0, 1439), 15*d.Between(-48, 56)))
	}
	return moduleInstance(
		"Customers outside UTC are shown maintenance windows at the wrong time of day. The fault is in scheduler.py, and the tests in tests/ show it.",
		brokenScheduler, visible, dice.Shuffled(d, hidden))
}

func windowCase(start, duration, offset int) codebase.Case {
	local := (start + offset + minutesPerDay) % minutesPerDay
	return codebase.Case{Module: "scheduler", Function: "utc_window_to_local", Args: []any{start, duration, offset}, Want: [2]int{local, (local + duration) % minutesPerDay}}
}
