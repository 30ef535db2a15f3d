package record

import "agentbench/internal/score"

// spend sums tokens and cost over every attempt, scored or not.
type spend struct {
	usage    *Usage
	episodes int
	cost     float64
	// unpriced says that some tokens have no known price, so the total is unknown.
	unpriced bool
}

func (s *spend) add(rec *Record) {
	reported := s.addAttempt(Attempt{Usage: rec.Usage, CostUSD: rec.CostUSD})
	for _, attempt := range rec.EarlierAttempts {
		reported = s.addAttempt(attempt) || reported
	}
	if reported {
		s.episodes++
	}
}

func (s *spend) addAttempt(a Attempt) (reported bool) {
	if a.Usage == nil {
		return false
	}
	if s.usage == nil {
		s.usage = &Usage{Source: a.Usage.Source, Model: a.Usage.Model}
	}
	if s.usage.Model != a.Usage.Model {
		s.usage.Model = ""
	}
	s.usage.InputTokens += a.Usage.InputTokens
	s.usage.OutputTokens += a.Usage.OutputTokens
	if a.CostUSD == nil {
		s.unpriced = true
	} else {
		s.cost += *a.CostUSD
	}
	return true
}

func (s *spend) conclude(summary *Summary, seconds mean) FinOps {
	f := FinOps{Usage: s.usage, EpisodesWithUsage: s.episodes}
	if s.usage == nil || s.unpriced {
		return f
	}
	f.TotalCostUSD = rounded(s.cost, 6)
	if summary.Passed > 0 {
		f.CostPerTaskSuccess = rounded(s.cost/float64(summary.Passed), 6)
	}
	if scored := float64(summary.Scored); scored > 0 {
		f.AvgEfficiencyScore = rounded(score.CostEfficiency(summary.Averages[Overall], s.cost/scored, seconds.sum/scored), 4)
	}
	return f
}
