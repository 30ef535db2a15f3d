package compare

import (
	"math"

	"agentbench/internal/record"
	"agentbench/internal/stats"
)

// sensitivity never promises less than the test's floor: however quiet the
// runs were, stats.FewestToDiffer outcomes must change before it can speak.
func (c *comparison) sensitivity() *Sensitivity {
	if c.whyUntestable() != nil {
		return nil
	}
	design := stats.Pilot(c.scores(record.Overall).Differences())
	floor := stats.FewestToDiffer / float64(len(c.pairs))
	var s Sensitivity
	if effect := max(floor, design.Detectable(stats.FixedSuite)); effect <= 1 {
		s.Detectable = new(math.Ceil(effect*1e4) / 1e4)
	}
	threshold := c.overallThreshold()
	if threshold == 0 {
		return &s
	}
	// No smaller change shows in four places.
	threshold = max(threshold, 1e-4)
	fewestPairs, tasks := stats.FewestToDiffer/threshold, float64(design.Tasks)
	s.RepeatsNeeded = wholeNumber(max(fewestPairs, design.TrialsFor(threshold)*tasks) / float64(c.instances()))
	if design.Tasks > 1 {
		s.TasksNeeded = wholeNumber(max(fewestPairs/design.Trials, design.TasksFor(threshold)))
	}
	return &s
}

func (c *comparison) overallThreshold() float64 {
	if threshold, chosen := c.Metrics[record.Overall]; chosen {
		return threshold
	}
	return c.Threshold
}

func (p *pairing) instances() int {
	seen := map[record.Instance]bool{}
	for _, both := range p.pairs {
		seen[both.current.Instance()] = true
	}
	return len(seen)
}

func wholeNumber(x float64) *int { return new(int(math.Ceil(min(x, math.MaxInt32)))) }
