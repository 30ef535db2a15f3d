package codebase

import (
	"cmp"
	_ "embed" // for the template
	"fmt"
	"slices"
	"time"
)

//go:embed scheduler.tmpl
var schedulerTemplate string

// Scheduler turns maintenance windows into notices in local time.
func Scheduler() Project {
	epoch := setting{name: "epoch"}
	for i := range 7 {
		epoch.options = append(epoch.options, option{time.Weekday((i + 1) % 7).String(), fmt.Sprint(i), i})
	}
	return Project{
		template: schedulerTemplate,
		names:    []string{"downtime", "upkeep", "maintenance", "outages", "statuspage", "planner", "headsup", "nightshift"},
		settings: []setting{
			epoch,
			{"sign", []option{
				{"As in ISO 8601, a plus sign means ahead of UTC, and a minus sign behind", `{"+": 1, "-": -1}`, 1},
				{"As in POSIX, a plus sign means behind UTC, and a minus sign ahead", `{"+": -1, "-": 1}`, -1},
			}},
			numberSetting("shift", 30, 60, 120),
			// Each grid divides an hour and every gap, which the symptoms rely on.
			numberSetting("grid", 5, 10, 15, 30),
			numberSetting("gap", 30, 60, 90, 120),
			{"repeated", []option{{"earlier", "min(readings)", 0}, {"later", "max(readings)", 1}}},
			{"skipped", []option{{"`None`", "None", 0}, {"the instant that it would be by standard time", "by_standard_time", 1}}},
			numberSetting("shortest", 20, 25, 40, 45),
		},
		model: func(roll Dice, v variant) model { return scheduler{v, roll} },
	}
}

// Lengths of time in the scheduler are minutes.
const (
	hour = 60
	day  = 24 * hour
	week = 7 * day
)

// A scheduler is the model of the Scheduler project.
type scheduler struct {
	variant
	roll Dice
}

type window [2]int

type zone struct {
	Offset  string   `json:"offset"`
	Summers []window `json:"summers"`
	// standard is what Offset says, in minutes ahead of UTC.
	standard int
}

type rule struct {
	Weekdays []string `json:"weekdays"`
	Minute   int      `json:"minute"`
	Duration int      `json:"duration"`
}

// floorTo rounds down to a multiple of step, below zero too.
func floorTo(n, step int) int { return n - (n%step+step)%step }

func (s scheduler) zone(standard int, summers ...window) zone {
	z := zone{"UTC", append([]window{}, summers...), standard}
	sign, size := "+", standard*s.value("sign")
	if size < 0 {
		sign, size = "-", -size
	}
	switch {
	case size%hour != 0:
		z.Offset += fmt.Sprintf("%s%02d:%02d", sign, size/hour, size%hour)
	case size != 0:
		z.Offset += fmt.Sprintf("%s%d", sign, size/hour)
	}
	return z
}

func (s scheduler) toLocal(z zone, instant int) int {
	if slices.ContainsFunc(z.Summers, func(w window) bool { return w[0] <= instant && instant < w[1] }) {
		return instant + z.standard + s.value("shift")
	}
	return instant + z.standard
}

func (s scheduler) toUTC(z zone, local int) (instant int, exists bool) {
	later := local - z.standard
	earlier := later - s.value("shift")
	isEarlier, isLater := s.toLocal(z, earlier) == local, s.toLocal(z, later) == local
	if isEarlier && (!isLater || s.value("repeated") == 0) {
		return earlier, true
	}
	return later, isLater || s.value("skipped") == 1
}

// calendar puts a local time on a real date that has the right weekday.
func (s scheduler) calendar(local int) time.Time {
	const firstMonday = 1 // of January 2024
	return time.Date(2024, time.January, firstMonday+s.value("epoch"), 0, local, 0, 0, time.UTC)
}

func (s scheduler) weekday(local int) string   { return s.calendar(local).Format("Mon") }
func (s scheduler) timeOfDay(local int) string { return s.calendar(local).Format("3:04 pm") }

func (s scheduler) widen(w window) window {
	return window{floorTo(w[0], s.value("grid")), -floorTo(-w[1], s.value("grid"))}
}

func (s scheduler) merge(windows []window) []window {
	merged := []window{}
	for _, w := range slices.SortedFunc(slices.Values(windows), func(a, b window) int { return cmp.Compare(a[0], b[0]) }) {
		if last := len(merged) - 1; last >= 0 && w[0] <= merged[last][1]+s.value("gap") {
			merged[last][1] = max(merged[last][1], w[1])
		} else {
			merged = append(merged, w)
		}
	}
	return merged
}

func (s scheduler) occurrences(z zone, r rule, period window) []window {
	found := []window{}
	for local := floorTo(period[0], day) - 2*week + r.Minute; local < period[1]+week; local += day {
		start, exists := s.toUTC(z, local)
		if exists && slices.Contains(r.Weekdays, s.weekday(local)) && start < period[1] && start+r.Duration > period[0] {
			found = append(found, window{start, start + r.Duration})
		}
	}
	return found
}

func (s scheduler) carve(w window, freezes []window) []window {
	pieces := []window{w}
	for _, freeze := range freezes {
		var left []window
		for _, p := range pieces {
			left = append(left, window{p[0], min(p[1], freeze[0])}, window{max(p[0], freeze[1]), p[1]})
		}
		pieces = slices.DeleteFunc(left, func(p window) bool { return p[1] <= p[0] })
	}
	return slices.DeleteFunc(append([]window{}, pieces...), func(p window) bool { return p[1]-p[0] < s.value("shortest") })
}

func (s scheduler) describe(z zone, w window) string {
	start, end := s.toLocal(z, w[0]), s.toLocal(z, w[1])
	closing := s.timeOfDay(end)
	if floorTo(start, day) != floorTo(end, day) {
		closing = s.weekday(end) + " " + closing
	}
	return fmt.Sprintf("%s %s to %s", s.weekday(start), s.timeOfDay(start), closing)
}

func (s scheduler) announce(z zone, windows []window) []string {
	var widened []window
	for _, w := range windows {
		widened = append(widened, s.widen(w))
	}
	lines := []string{}
	for _, w := range s.merge(widened) {
		lines = append(lines, s.describe(z, w))
	}
	return lines
}

func (s scheduler) announceRule(z zone, r rule, period window, freezes []window) []string {
	var pieces []window
	for _, w := range s.occurrences(z, r, period) {
		pieces = append(pieces, s.carve(w, freezes)...)
	}
	return s.announce(z, pieces)
}
