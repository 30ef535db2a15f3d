// Package stats holds the statistics, as pure functions.
package stats

import "math"

// AtLeast is the probability of k or more successes in n trials that each succeed with probability p.
func AtLeast(k, n int, p float64) float64 {
	switch {
	case k <= 0 || (p >= 1 && k <= n):
		return 1
	case p <= 0:
		return 0
	}
	tail := 0.0
	for i := k; i <= n; i++ {
		tail += math.Exp(logChoose(n, i) + float64(i)*math.Log(p) + float64(n-i)*math.Log1p(-p))
	}
	return min(1, tail)
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 {
		value, _ := math.Lgamma(float64(x + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
