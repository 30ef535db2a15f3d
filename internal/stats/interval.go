package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Every interval is at 95%, and every test two-sided at 5%.
const (
	Alpha = 0.05
	z     = 1.959964
	// fewTrials is where the stratified interval runs too narrow.
	fewTrials = 100
)

// A Target is what an Interval is about.
type Target string

const (
	// FixedSuite is the expected score on exactly these tasks: only the noise of a rerun counts.
	FixedSuite Target = "fixed_suite"
	// Sample is the score on tasks like these: the spread between tasks counts too.
	Sample Target = "sample"
)

// An Interval holds its Target with 95% confidence.
type Interval struct {
	Target   Target  `json:"target"`
	Method   string  `json:"method"`
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// Trials holds, for each task, the scores of its trials. No task is empty.
type Trials [][]float64

func (t Trials) count() (n int) {
	for _, scores := range t {
		n += len(scores)
	}
	return n
}

func (t Trials) means() []float64 {
	means := make([]float64, len(t))
	for i, scores := range t {
		means[i] = Mean(scores)
	}
	return means
}

// rerunVariance is that of the mean of the task means. It is NaN if a task has only one trial.
func (t Trials) rerunVariance() float64 {
	sum := 0.0
	for _, scores := range t {
		sum += Variance(scores) / float64(len(scores))
	}
	return sum / float64(len(t)*len(t))
}

// Mean is NaN for no values.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, x := range values {
		sum += x
	}
	return sum / float64(len(values))
}

// Variance has the divisor n-1, and is NaN for fewer than two values.
func Variance(values []float64) float64 {
	if len(values) < 2 {
		return math.NaN()
	}
	mean, squares := Mean(values), 0.0
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	return squares / float64(len(values)-1)
}

// measurable is false for a variance that is NaN, or 0 but for rounding.
func measurable(variance float64) bool { return variance > 1e-18 }

// Wilson is the interval for a share p of n trials. For scores anywhere in
// [0, 1] it is conservative, since none vary more than passes and failures do.
func Wilson(p float64, n int, target Target) Interval {
	count := float64(n)
	centre, scale := p+z*z/(2*count), 1+z*z/count
	radius := z * math.Sqrt(p*(1-p)/count+z*z/(4*count*count))
	return Interval{target, "wilson", p, max(0, (centre-radius)/scale), min(1, (centre+radius)/scale)}
}

// Fixed is the interval of a score in [0, 1] on exactly these tasks, which are strata.
func (t Trials) Fixed() Interval {
	if variance := t.rerunVariance(); measurable(variance) && t.count() >= fewTrials {
		return around(Mean(t.means()), z*math.Sqrt(variance), 0, FixedSuite, "stratified")
	}
	total := 0.0
	for _, scores := range t {
		total += Mean(scores) * float64(len(scores))
	}
	return Wilson(total/float64(t.count()), t.count(), FixedSuite)
}

// Sample is the interval of a score in [0, 1] on tasks like these, which are
// clusters. It is nil for one task. Tasks that all agree give Wilson's, never ±0.
func (t Trials) Sample() *Interval {
	means := t.means()
	switch {
	case len(means) < 2:
		return nil
	case !measurable(Variance(means)):
		return new(Wilson(Mean(means), len(means), Sample))
	}
	return new(around(Mean(means), studentRadius(means), 0, Sample, "clustered_t"))
}

// ClusteredError is the standard error of the mean of all task means, where
// the tasks of one group share a source. Use it with len(groups)-1 degrees of freedom.
func ClusteredError(groups Trials) float64 {
	var all []float64
	for _, means := range groups {
		all = append(all, means...)
	}
	score, squares := Mean(all), 0.0
	for _, means := range groups {
		excess := (Mean(means) - score) * float64(len(means))
		squares += excess * excess
	}
	g := float64(len(groups))
	return math.Sqrt(g/(g-1)*squares) / float64(len(all))
}

// studentRadius is half the t interval of the mean of values, each its own cluster.
func studentRadius(values []float64) float64 {
	clusters := make(Trials, len(values))
	for i := range values {
		clusters[i] = values[i : i+1]
	}
	return studentT(len(values)-1) * ClusteredError(clusters)
}

// studentT is the two-sided critical value.
func studentT(degrees int) float64 {
	x := mathext.InvRegIncBeta(float64(degrees)/2, 0.5, Alpha)
	return math.Sqrt(float64(degrees) * (1 - x) / x)
}

func around(estimate, radius, floor float64, target Target, method string) Interval {
	return Interval{target, method, estimate, max(floor, estimate-radius), min(1, estimate+radius)}
}
