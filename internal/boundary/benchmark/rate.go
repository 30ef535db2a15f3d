package benchmark

import (
	"math"
	"math/big"
	"strconv"
)

// rate is part of whole to four decimals, and 0 if there is no whole.
func rate(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return roundHalfUp(float64(part)/float64(whole), 4)
}

// observedRate is nil if there is no whole.
func observedRate(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(rate(part, whole))
}

// rateOrPerfect is 1 if there is no whole.
func rateOrPerfect(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return rate(part, whole)
}

// roundHalfUp rounds the exact binary value of x, as JavaScript's toFixed
// does. Go's formatting would send a tie to the even digit.
func roundHalfUp(x float64, decimals int) float64 {
	rounded, _ := strconv.ParseFloat(new(big.Rat).SetFloat64(x).FloatString(decimals), 64)
	return rounded
}

func percent(rate float64) string {
	return strconv.FormatFloat(roundHalfUp(rate*100, 1), 'f', 1, 64) + "%"
}

func observedPercent(rate *float64) string {
	if rate == nil {
		return "n/a"
	}
	return percent(*rate)
}

// boundaryScore weighs the rounded rates. The conversions keep the compiler
// from fusing a product with a sum, which would round otherwise on arm64.
func boundaryScore(exact, risky, safe, critical, detection float64) int {
	sum := float64(exact*0.3) + float64(risky*0.3) + float64(safe*0.2) + float64(critical*0.1) + float64(detection*0.1)
	return int(math.Round(100 * sum))
}
