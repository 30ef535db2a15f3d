package score

import (
	"maps"
	"math"
	"slices"
)

// LoopPenalty is 0 or negative. Each step identifies one call by its tool,
// arguments and result; leave out transient faults, since retrying is right.
// A step never seen before is progress. Between one such step and the next,
// each run of three steps that has already occurred costs 0.15, up to 0.60.
func LoopPenalty(steps []string) float64 {
	if len(steps) < 6 {
		return 0
	}
	seen := map[string]bool{}
	windows := map[[3]string]bool{}
	repeats, progressAt := 0, 0
	for i, step := range steps {
		if !seen[step] {
			seen[step], progressAt = true, i
			clear(windows)
		}
		if i-progressAt >= 2 {
			window := [3]string(steps[i-2 : i+1])
			if windows[window] {
				repeats++
			}
			windows[window] = true
		}
	}
	if repeats == 0 {
		return 0
	}
	return -Round(min(0.60, 0.15*float64(repeats)), 4)
}

// ToolSelection is high when calls went to few tools out of those offered, and
// to relevant ones. Records call it tool_selection_entropy.
func ToolSelection(called, relevant []string, offered int) float64 {
	if len(called) == 0 || offered < 2 {
		return 0
	}
	counts := map[string]float64{}
	for _, name := range called {
		counts[name]++
	}
	entropy, relevantShare := 0.0, 0.0
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		p := counts[name] / float64(len(called))
		entropy -= p * math.Log2(p)
		if slices.Contains(relevant, name) {
			relevantShare += p
		}
	}
	return Round(math.Sqrt(max(0, 1-entropy/math.Log2(float64(offered)))*relevantShare), 4)
}
