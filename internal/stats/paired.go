package stats

import (
	"math"
	"slices"
)

// jitter is the standard deviation below which differences count as all the
// same. The clock alone moves a score by less, and says nothing of how often an outcome would change.
const jitter = 0.01

// Paired holds two agents' scores, each in [0, 1], on the same trials: A and B
// have the same shape, and at least one task. Every difference is A less B.
type Paired struct{ A, B Trials }

// Differences has one for each pair of trials.
func (p Paired) Differences() Trials {
	differences := make(Trials, len(p.A))
	for i, scores := range p.A {
		differences[i] = make([]float64, len(scores))
		for j, a := range scores {
			differences[i][j] = a - p.B[i][j]
		}
	}
	return differences
}

// Fixed is the interval of the difference on exactly these tasks. Where the noise
// of a rerun cannot be measured well, the spread between tasks stands in, which is wider.
func (p Paired) Fixed() Interval {
	differences := p.Differences()
	means, all := differences.means(), slices.Concat(differences...)
	variance := p.A.rerunVariance() + p.B.rerunVariance()
	switch {
	case len(all) >= fewTrials && varies(variance*float64(len(all))):
		return around(Mean(means), z*math.Sqrt(variance), -1, FixedSuite, "stratified")
	case varies(Variance(means)):
		return meanDifference(means, FixedSuite)
	}
	return meanDifference(all, FixedSuite)
}

// Sample is the interval of the difference on tasks like these. It is nil for one task.
func (p Paired) Sample() *Interval {
	if len(p.A) < 2 {
		return nil
	}
	return new(meanDifference(p.Differences().means(), Sample))
}

// varies is false for NaN.
func varies(variance float64) bool { return variance > jitter*jitter }

// meanDifference is never ±0. If the differences all agree, Wilson's interval
// bounds the share of unseen ones that would not, and those may lie anywhere in [-1, 1].
func meanDifference(differences []float64, target Target) Interval {
	mean := Mean(differences)
	if varies(Variance(differences)) {
		return around(mean, studentRadius(differences), -1, target, "paired_t")
	}
	unseen := Wilson(0, len(differences), target).High
	return Interval{target, "wilson", mean, mean - unseen*(1+mean), mean + unseen*(1-mean)}
}
