package compare

// DefaultThreshold is five points of a score, or five percent of a cost.
const DefaultThreshold = 0.05

// A Gate is the rule that makes a change a regression.
type Gate string

const (
	// Threshold fails a metric that got worse by at least its threshold.
	Threshold Gate = "threshold"
	// Significant also needs the test to show that the change is not noise.
	Significant Gate = "significant"
)

// Options say what is compared, and what counts as a regression.
type Options struct {
	// Gate is Threshold if it is empty.
	Gate Gate
	// Threshold is absolute for a score and relative for a cost. At 0, any change for the worse counts.
	Threshold float64
	// Metrics maps the metrics that gate to their thresholds. If it is empty, all gate.
	Metrics map[string]float64
	// SharedTasks compares only the episodes that both runs scored, even if the runs are unlike or incomplete.
	SharedTasks bool
	// ExpectSameAgent warns if the agents differ, for a baseline that nobody chose by name.
	ExpectSameAgent bool
}
