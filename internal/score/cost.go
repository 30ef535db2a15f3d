package score

// CostEfficiency is the score per dollar-second of a mean episode, scaled to [0, 1].
func CostEfficiency(overall, cost, seconds float64) float64 {
	return min(1, overall/(max(cost, 0.0001)*max(seconds, 0.1))/100)
}
