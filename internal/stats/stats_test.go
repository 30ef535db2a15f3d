package stats

import (
	"math"
	"slices"
	"testing"
)

// The passes out of four trials of two agents on eight tasks.
var (
	passesOfA = []int{4, 3, 2, 4, 1, 0, 3, 4}
	passesOfB = []int{3, 1, 2, 2, 0, 1, 1, 1}
)

func trialsOf(passes []int) (t Trials) {
	for _, c := range passes {
		t = append(t, slices.Concat(slices.Repeat([]float64{1}, c), make([]float64, 4-c)))
	}
	return t
}

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6) {
		t.Errorf("%s = %.7f, want %.6f", name, got, want)
	}
}

func spans(t *testing.T, name string, got Interval, low, high float64) {
	t.Helper()
	near(t, name+" low", got.Low, low)
	near(t, name+" high", got.High, high)
}

func TestPassK(t *testing.T) {
	var a []Tally
	for _, c := range passesOfA {
		a = append(a, Tally{c, 4})
	}
	near(t, "pass@5", *PassAtK([]Tally{{3, 10}}, 5), 0.916667)
	near(t, "pass@2 of A", *PassAtK(a, 2), 0.791667)
	near(t, "pass^3", *PassAllK([]Tally{{7, 10}}, 3), 0.291667)
	near(t, "pass^2 of A", *PassAllK(a, 2), 0.520833)
	if PassAtK(a, 5) != nil || PassAllK(a, 5) != nil {
		t.Error("k above n gave a figure")
	}
}

func TestIntervals(t *testing.T) {
	spans(t, "7 of 10", Wilson(0.7, 10, FixedSuite), 0.396778, 0.892209)
	spans(t, "0 of 10", Wilson(0, 10, FixedSuite), 0, 0.277533)

	a := trialsOf(passesOfA)
	near(t, "score", a.Sample().Estimate, 0.65625)
	near(t, "t", studentT(7), 2.364624)
	near(t, "sample error", studentRadius(a.means())/studentT(7), 0.133108)
	near(t, "error of trials taken as independent", studentRadius(slices.Concat(a...))/studentT(31), 0.085305)
	near(t, "fixed error", math.Sqrt(a.rerunVariance()), 0.065052)
	spans(t, "fixed, under 100 trials", a.Fixed(), 0.483111, 0.795896)

	large := slices.Repeat(a, 4)
	spans(t, "fixed, 128 trials", large.Fixed(), 0.65625-z*0.065052/2, 0.65625+z*0.065052/2)
	// Two sources, whose excesses over the mean of 0.5 are +1 and -1.
	near(t, "clustered error", ClusteredError(Trials{{1, 1}, {0, 0}}), 0.5)
}

func TestNoIntervalIsAPoint(t *testing.T) {
	for _, score := range []float64{0, 0.1, 1} {
		steady := Trials(slices.Repeat([][]float64{slices.Repeat([]float64{score}, 50)}, 3))
		if f, s := steady.Fixed(), steady.Sample(); f.High-f.Low < 0.01 || s.High-s.Low < 0.01 {
			t.Errorf("always %v gave %+v and %+v", score, f, s)
		}
	}
}

func TestAtLeast(t *testing.T) {
	near(t, "8 of 10", AtLeast(8, 10, 0.5), 56.0/1024)
	near(t, "the impossible", AtLeast(1, 10, 0), 0)
	near(t, "none", AtLeast(0, 10, 0), 1)
}

func TestSequence(t *testing.T) {
	pattern := []float64{1, 0, 1, 0, 0, 1, -1, 1, 0, 1}
	s := NewSequence(0.1)
	for s.Pairs() < 40 {
		s.Add(pattern[s.Pairs()%len(pattern)])
		switch pairs := s.Pairs(); {
		case pairs == 10:
			near(t, "W(0) at 10", s.up.againstZero.mixture(), 3.085788)
			spans(t, "at 10", s.Interval(), -0.325917, 0.866162)
		case pairs < 26 && s.Verdict() != Undecided, pairs == 26 && s.Verdict() != AWins:
			t.Errorf("after %d pairs the verdict is %s", pairs, s.Verdict())
		case pairs == 26:
			near(t, "W(0) at 26", s.up.againstZero.mixture(), 43.139670)
		}
	}
	spans(t, "at 40", s.Interval(), 0.053646, 0.689566)
}

func TestErrorsDecideNothing(t *testing.T) {
	s := NewSequence(0.1)
	for range 200 {
		s.AddError()
	}
	if spans(t, "all errors", s.Interval(), -1, 1); s.Verdict() != Undecided {
		t.Errorf("the verdict is %s", s.Verdict())
	}
}

func TestEqualMeansThatTheIntervalIsWithinTheMargin(t *testing.T) {
	identical, coinFlips := PairsForMargin(0.1, 1e6)
	s := NewSequence(0.1)
	for range identical {
		if s.Verdict() != Undecided || s.Interval().High < 0.1 {
			t.Fatalf("after %d pairs: %s, %+v", s.Pairs(), s.Verdict(), s.Interval())
		}
		s.Add(0)
	}
	if i := s.Interval(); s.Verdict() != Equal || i.Low < -0.1 || i.High > 0.1 || coinFlips <= identical {
		t.Errorf("after %d pairs: %s, %+v; coin flips need %d", identical, s.Verdict(), i, coinFlips)
	}
}
