package stats

// A Tally is the passes among one problem's independent trials.
type Tally struct{ Passes, Trials int }

// PassAtK is the chance that at least one of k trials passes, averaged over
// problems. It is nil if any has fewer than k trials.
func PassAtK(tallies []Tally, k int) *float64 {
	return averageChance(tallies, k, func(t Tally) float64 { return 1 - allAmong(t.Trials-t.Passes, t.Trials, k) })
}

// PassAllK is pass^k: the chance that all of k trials pass, likewise.
func PassAllK(tallies []Tally, k int) *float64 {
	return averageChance(tallies, k, func(t Tally) float64 { return allAmong(t.Passes, t.Trials, k) })
}

func averageChance(tallies []Tally, k int, chance func(Tally) float64) *float64 {
	if len(tallies) == 0 {
		return nil
	}
	sum := 0.0
	for _, t := range tallies {
		if t.Trials < k {
			return nil
		}
		sum += chance(t)
	}
	return new(sum / float64(len(tallies)))
}

// allAmong is the chance that k draws from n, without replacement, all fall among c of them.
func allAmong(c, n, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(0, c-i)) / float64(n-i)
	}
	return chance
}
