package record

import "agentbench/internal/score"

// spend sums tokens and cost over every attempt, scored or not.
type spend struct {
	Bill
	episodes int
}

func (s *spend) add(rec *Record) {
	reported := rec.Usage != nil
	s.Add(rec.Usage, rec.CostUSD)
	for _, attempt := range rec.EarlierAttempts {
		s.Add(attempt.Usage, attempt.CostUSD)
		reported = reported || attempt.Usage != nil
	}
	if reported {
		s.episodes++
	}
}

func (s *spend) conclude(summary *Summary, seconds mean) FinOps {
	f := FinOps{EpisodesWithUsage: s.episodes}
	if f.Usage, f.TotalCostUSD = s.Total(); f.TotalCostUSD == nil {
		return f
	}
	if summary.Passed > 0 {
		f.CostPerTaskSuccess = rounded(s.cost/float64(summary.Passed), 6)
	}
	if scored := float64(summary.Scored); scored > 0 {
		f.AvgEfficiencyScore = rounded(score.CostEfficiency(summary.Averages[Overall], s.cost/scored, seconds.sum/scored), 4)
	}
	return f
}
