package ab

import (
	"math/rand/v2"
	"slices"
	"testing"

	"agentbench/internal/record"
	"agentbench/internal/stats"
)

// simulate tests two agents that pass at random, at the given rates.
func simulate(rng *rand.Rand, rates [2]float64, margin float64, most int) record.Sequence {
	test := New(margin, most)
	for index := range most {
		decided := false
		for arm, rate := range rates {
			overall := 0.0
			if rng.Float64() < rate {
				overall = 1
			}
			decided = test.Observe(arm, index, &overall)
		}
		if decided {
			break
		}
	}
	return test.State()
}

// Run with -v to see the figures.
func TestFalseWinnersAreRare(t *testing.T) {
	const trials, pairs = 1000, 500
	rng := rand.New(rand.NewPCG(1, 1))
	winners := 0
	for range trials {
		if verdict := simulate(rng, [2]float64{0.5, 0.5}, 0.1, pairs).Verdict; verdict == stats.AWins || verdict == stats.BWins {
			winners++
		}
	}
	t.Logf("%d false winners in %d trials of %d pairs", winners, trials, pairs)
	if winners > trials/20 {
		t.Error("that is more than 5%")
	}
}

func TestLargerGapsAreFoundSooner(t *testing.T) {
	// A fixed design for a gap of 0.1, at 80% power: (1.96 + 0.84)² × 2 × 0.2475 / 0.1².
	const trials, fixedDesign = 1001, 389
	rng := rand.New(rand.NewPCG(2, 2))
	for _, c := range []struct {
		gap       float64
		low, high int
	}{{0.1, 340, 500}, {0.2, 80, 115}, {0.4, 20, 30}} {
		var needed []int
		right := 0
		for range trials {
			state := simulate(rng, [2]float64{0.5 + c.gap/2, 0.5 - c.gap/2}, 0.1, 5000)
			if needed = append(needed, state.Pairs); state.Verdict == stats.AWins {
				right++
			}
		}
		slices.Sort(needed)
		median := needed[trials/2]
		t.Logf("gap %.1f: a median of %d pairs, against %d in a fixed design; A won %d of %d", c.gap, median, fixedDesign, right, trials)
		if median < c.low || median > c.high || right < trials*95/100 {
			t.Errorf("want a median of %d to %d, and A to win 95%%", c.low, c.high)
		}
	}
}

func TestOrderOfFinishingChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	const pairs = 200
	scores := make([]*float64, 2*pairs)
	for i := range scores {
		if rng.IntN(50) > 0 {
			scores[i] = new(rng.Float64() / float64(1+2*(i%2)))
		}
	}
	stateAfter := func(order []int) record.Sequence {
		test := New(0.1, pairs)
		for _, i := range order {
			test.Observe(i%2, i/2, scores[i])
		}
		return test.State()
	}
	shuffled := rng.Perm(len(scores))
	want := stateAfter(slices.Sorted(slices.Values(shuffled)))
	if got := stateAfter(shuffled); got != want || want.Verdict != stats.AWins || want.Pairs == pairs {
		t.Errorf("shuffled: %+v\nin order: %+v", got, want)
	}
}

func TestErrorsKeepAnExhaustedTestOpen(t *testing.T) {
	for _, overall := range []*float64{new(1.0), nil} {
		test := New(0.1, 1)
		test.Observe(A, 0, new(1.0))
		test.Observe(B, 0, overall)
		if state := test.State(); state.Closed != (overall != nil) || state.Verdict != stats.Undecided {
			t.Errorf("%+v", state)
		}
	}
}
