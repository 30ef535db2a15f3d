package stats

import (
	"math"
	"slices"
)

// standardErrors is how far from 0 an effect must be for a test at Alpha to find it four times in five.
const standardErrors = z + 0.841621

// A Design is the size and the noise of a paired comparison.
type Design struct {
	Tasks int
	// Trials is the mean number of pairs of a task.
	Trials float64
	// Within is the variance of a pair's difference about its task's.
	Within float64
	// Between is the variance of the tasks' true differences. Only a Sample feels it.
	Between float64
}

// Pilot measures a Design from the differences of pairs. If no task has two,
// the noise of a rerun cannot be told from the spread of tasks, and all counts as noise.
func Pilot(differences Trials) Design {
	d := Design{Tasks: len(differences), Trials: float64(differences.count()) / float64(len(differences))}
	variances := make([]float64, len(differences))
	for i, ofTask := range differences {
		variances[i] = Variance(ofTask)
	}
	spread := 0.0
	if d.Tasks > 1 {
		spread = Variance(differences.means())
	}
	d.Within = spread
	if variances = slices.DeleteFunc(variances, math.IsNaN); len(variances) > 0 {
		d.Within = Mean(variances)
	}
	d.Between = max(0, spread-d.Within/d.Trials)
	return d
}

// Detectable is the smallest true difference that would be found four times in five.
func (d Design) Detectable(target Target) float64 {
	variance := d.Within / d.Trials
	if target == Sample {
		variance += d.Between
	}
	return standardErrors * math.Sqrt(variance/float64(d.Tasks))
}

// TasksFor is how many tasks make a positive effect Detectable for a Sample.
func (d Design) TasksFor(effect float64) float64 {
	return math.Ceil(float64(d.Tasks) * math.Pow(d.Detectable(Sample)/effect, 2))
}

// TrialsFor is how many pairs of each task make a positive effect Detectable on the FixedSuite.
func (d Design) TrialsFor(effect float64) float64 {
	return math.Ceil(d.Trials * math.Pow(d.Detectable(FixedSuite)/effect, 2))
}
