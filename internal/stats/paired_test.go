package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPairedIntervals(t *testing.T) {
	p := Paired{trialsOf(passesOfA), trialsOf(passesOfB)}
	sample := *p.Sample()
	near(t, "difference", sample.Estimate, 0.3125)
	near(t, "t", studentT(7), 2.364624)
	near(t, "standard error of a sample", (sample.High-sample.Estimate)/studentT(7), 0.113291)
	spans(t, "sample", sample, 0.044610, 0.580390)
	spans(t, "fixed, under 100 trials", p.Fixed(), 0.044610, 0.580390)

	// Four copies of each task pass 100 trials, and halve the error.
	fixed := Paired{slices.Repeat(p.A, 4), slices.Repeat(p.B, 4)}.Fixed()
	radius := 2 * (fixed.High - fixed.Estimate)
	near(t, "standard error of a fixed suite", radius/z, 0.108253)
	spans(t, "fixed", Interval{Low: fixed.Estimate - radius, High: fixed.Estimate + radius}, 0.100328, 0.524672)
}

func TestPairedIntervalIsNeverAPoint(t *testing.T) {
	same := func(score float64, tasks, trials int) Trials {
		return slices.Repeat(Trials{slices.Repeat([]float64{score}, trials)}, tasks)
	}
	for name, p := range map[string]Paired{
		"one pair":       {same(1, 1, 1), same(0, 1, 1)},
		"identical":      {same(1, 11, 3), same(1, 11, 3)},
		"all lost":       {same(0, 11, 10), same(1, 11, 10)},
		"only the clock": {slices.Repeat(Trials{{1, 0.9999, 1}, {1, 1, 1}}, 20), same(1, 40, 3)},
	} {
		for _, i := range []*Interval{new(p.Fixed()), p.Sample()} {
			if i != nil && !(i.High-i.Low > 0.05 && -1 <= i.Low && i.Low <= i.Estimate && i.Estimate <= i.High && i.High <= 1) {
				t.Errorf("%s: %+v", name, *i)
			}
		}
	}
}

func winsAndLosses(wins, losses int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, wins), make([]float64, 30), slices.Repeat([]float64{-1}, losses))
}

func TestExactSignFlip(t *testing.T) {
	near(t, "A against B", SignFlip(Paired{trialsOf(passesOfA), trialsOf(passesOfB)}.Differences().means()), 0.0625)
	near(t, "8 wins and 2 losses", SignFlip(winsAndLosses(8, 2)), 0.109375)
	near(t, "15 wins and 5 losses", SignFlip(winsAndLosses(15, 5)), 2*AtLeast(15, 20, 0.5))
	near(t, "no differences", SignFlip(winsAndLosses(0, 0)), 1)
	near(t, "sums that tie but for rounding", SignFlip([]float64{0.1, 0.2, -0.3, 0.4}), 10.0/16)
	if SignFlip(winsAndLosses(FewestToDiffer, 0)) > Alpha || SignFlip(winsAndLosses(FewestToDiffer-1, 0)) <= Alpha {
		t.Error("FewestToDiffer is not where the test reaches Alpha")
	}
}

func TestDrawnSignFlip(t *testing.T) {
	for _, c := range [][2]int{{15, 6}, {40, 27}, {530, 473}} {
		got, want := SignFlip(winsAndLosses(c[0], c[1])), 2*AtLeast(c[0], c[0]+c[1], 0.5)
		if math.Abs(got-want) > 0.01 || got != SignFlip(winsAndLosses(c[0], c[1])) {
			t.Errorf("%v: p = %v, want about %v, and the same each time", c, got, want)
		}
	}
	near(t, "no pattern as far", SignFlip(winsAndLosses(100, 0)), 1.0/10000)
}

func TestSignFlipRaisesFewFalseAlarms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alarms := 0
	for range 1000 {
		differences := make([]float64, 33)
		for i := range differences {
			differences[i] = random.Float64() - random.Float64()
		}
		if SignFlip(differences) <= Alpha {
			alarms++
		}
	}
	if alarms < 30 || alarms > 70 {
		t.Errorf("%d alarms in 1000 comparisons of equal agents, want about 50", alarms)
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.01, 0.04, 0.03, 0.005})
	for i, want := range []float64{0.03, 0.06, 0.06, 0.02} {
		near(t, "adjusted", got[i], want)
	}
	near(t, "capped", Holm([]float64{0.7, 0.8})[0], 1)
}

func TestDetectableEffect(t *testing.T) {
	d := Design{Tasks: 89, Trials: 5, Within: 0.1 + 0.1, Between: 0.05}
	near(t, "sample", d.Detectable(Sample), 0.089090)
	near(t, "fixed", d.Detectable(FixedSuite), 0.059393)
	near(t, "tasks for 0.05", d.TasksFor(0.05), 283)
	near(t, "trials for 0.05", d.TrialsFor(0.05), 8)
}

func TestPilot(t *testing.T) {
	repeated := Pilot(Trials{{1, 0}, {-1, -1}, {0, 1}})
	near(t, "within", repeated.Within, 1.0/3)
	near(t, "between", repeated.Between, 0.75-1.0/6)
	once := Pilot(Trials{{1}, {0}})
	near(t, "within, with no repeats", once.Within, 0.5)
	near(t, "between, with no repeats", once.Between, 0)
}
