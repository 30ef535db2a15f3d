package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// mostExact is how many differences get every one of their sign patterns tried.
	mostExact     = 20
	drawnPatterns = 9999
	tolerance     = 1e-9
	// FewestToDiffer is how many pairs must differ, all one way, before SignFlip can reach Alpha.
	FewestToDiffer = 6
)

// SignFlip is the chance of a sum of differences at least this far from 0, if
// each was as likely to have the other sign. Past 20 that are not 0, it draws
// patterns from a fixed seed, so the same data always get the same answer.
func SignFlip(differences []float64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return math.Abs(d) < tolerance })
	observed := 0.0
	for _, d := range differences {
		observed += d
	}
	if len(differences) <= mostExact {
		sums := signedSums(differences, nil)
		return asFarAs(observed, sums) / float64(len(sums))
	}
	return (asFarAs(observed, drawnSums(differences)) + 1) / (drawnPatterns + 1)
}

func asFarAs(observed float64, sums []float64) (count float64) {
	for _, sum := range sums {
		if math.Abs(sum) >= math.Abs(observed)-tolerance {
			count++
		}
	}
	return count
}

// signedSums lists the sum under every sign pattern, in buffer if that is large enough.
func signedSums(values, buffer []float64) []float64 {
	sums := append(slices.Grow(buffer[:0], 1<<len(values)), 0)
	for _, value := range values {
		for i, sum := range sums {
			sums[i] = sum + value
			sums = append(sums, sum-value)
		}
	}
	return sums
}

// drawnSums signs ten values at a stroke, by picking one of their signedSums.
func drawnSums(values []float64) []float64 {
	const blockSize = 10
	source := rand.NewPCG(1, 1)
	sums := make([]float64, drawnPatterns)
	var table []float64
	for block := range slices.Chunk(values, blockSize) {
		table = signedSums(block, table)
		mask := uint64(len(table) - 1)
		for few := range slices.Chunk(sums, 64/blockSize) {
			bits := source.Uint64()
			for i := range few {
				few[i] += table[bits&mask]
				bits >>= blockSize
			}
		}
	}
	return sums
}

// Holm adjusts p-values so that the chance of any false alarm among them stays within Alpha.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, largest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		largest = max(largest, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = largest
	}
	return adjusted
}
