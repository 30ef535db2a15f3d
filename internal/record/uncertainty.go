package record

import (
	"slices"
	"strconv"

	"agentbench/internal/score"
	"agentbench/internal/stats"
)

// Uncertainty says how far a run's figures can be trusted.
type Uncertainty struct {
	Overall  Intervals `json:"overall"`
	PassRate Intervals `json:"pass_rate"`
	// PassAtK and PassAllK map k to a share of instances, if they were repeated.
	// A share is nil where an instance has fewer than k scored repeats.
	PassAtK  map[string]*float64 `json:"pass_at_k"`
	PassAllK map[string]*float64 `json:"pass_all_k"`
}

// Intervals has one for each target. Sample is nil for a single task.
type Intervals struct {
	Fixed  stats.Interval  `json:"fixed_suite"`
	Sample *stats.Interval `json:"sample"`
}

// An Instance names the problem that a Row attempted.
type Instance struct {
	TaskID string
	Seed   int64
}

// Instance is the same for all repeats.
func (r Row) Instance() Instance { return Instance{r.TaskID, r.Seed} }

// GroupRows splits rows by a key, in order of first sight.
func GroupRows[K comparable](rows []Row, key func(Row) K) (groups [][]Row) {
	// Rows are large, so each group is sized before it is filled.
	index, places := map[K]int{}, make([]int, len(rows))
	var sizes []int
	for i, row := range rows {
		k := key(row)
		place, seen := index[k]
		if !seen {
			place = len(sizes)
			index[k], sizes = place, append(sizes, 0)
		}
		places[i] = place
		sizes[place]++
	}
	for _, size := range sizes {
		groups = append(groups, make([]Row, 0, size))
	}
	for i, place := range places {
		groups[place] = append(groups[place], rows[i])
	}
	return groups
}

// ByTask groups the rows by task.
func (s *Summary) ByTask() [][]Row { return GroupRows(s.Rows, func(r Row) string { return r.TaskID }) }

// uncertainty is nil if nothing was scored, or if the scores decided when the
// run stopped, which makes ordinary intervals too narrow.
func (s *Summary) uncertainty() *Uncertainty {
	if s.Arm != nil {
		return nil
	}
	var overalls, passes stats.Trials
	for _, rows := range s.ByTask() {
		var overall, passed []float64
		for _, row := range rows {
			if row.Overall != nil {
				overall, passed = append(overall, *row.Overall), append(passed, row.PassScore())
			}
		}
		if len(overall) > 0 {
			overalls, passes = append(overalls, overall), append(passes, passed)
		}
	}
	if len(overalls) == 0 {
		return nil
	}
	u := &Uncertainty{Overall: intervalsOf(overalls), PassRate: intervalsOf(passes)}
	u.PassAtK, u.PassAllK = passK(s.Rows)
	return u
}

// PassScore is 1 for a pass, and otherwise 0.
func (r Row) PassScore() float64 {
	if r.Passed {
		return 1
	}
	return 0
}

func intervalsOf(trials stats.Trials) Intervals {
	i := Intervals{Fixed: RoundInterval(trials.Fixed())}
	if sample := trials.Sample(); sample != nil {
		i.Sample = new(RoundInterval(*sample))
	}
	return i
}

// RoundInterval gives an interval the four places of every stored figure.
func RoundInterval(i stats.Interval) stats.Interval {
	// Adding 0 turns -0 into 0.
	i.Estimate, i.Low, i.High = score.Round(i.Estimate, 4)+0, score.Round(i.Low, 4)+0, score.Round(i.High, 4)+0
	return i
}

// passK covers k up to 10, and the number of repeats.
func passK(rows []Row) (atK, allK map[string]*float64) {
	atK, allK = map[string]*float64{}, map[string]*float64{}
	if !slices.ContainsFunc(rows, func(r Row) bool { return r.Repeat > 1 }) {
		return atK, allK
	}
	var tallies []stats.Tally
	repeats := 0
	for _, group := range GroupRows(rows, Row.Instance) {
		var tally stats.Tally
		for _, row := range group {
			if row.Overall != nil {
				tally.Trials++
				tally.Passes += int(row.PassScore())
			}
		}
		tallies, repeats = append(tallies, tally), max(repeats, len(group))
	}
	for k := 1; repeats > 1 && k <= repeats; k++ {
		if k > 10 {
			k = repeats
		}
		atK[strconv.Itoa(k)], allK[strconv.Itoa(k)] = roundedOrNil(stats.PassAtK(tallies, k)), roundedOrNil(stats.PassAllK(tallies, k))
	}
	return atK, allK
}

func roundedOrNil(x *float64) *float64 {
	if x == nil {
		return nil
	}
	return rounded(*x, 4)
}
