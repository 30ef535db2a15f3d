package stats

import "math"

// A Sequence is a confidence sequence for the mean of differences in [-1, 1]:
// an interval that holds at 95% however often it is looked at, so a comparison
// may stop as soon as it is decided. It is a mixture of constant bets
// (Waudby-Smith and Ramdas, 2024). Make one with NewSequence.
type Sequence struct {
	margin float64
	pairs  int
	// sum and observed leave out the pairs that errored.
	sum      float64
	observed int
	// up bounds the mean from below, and down, which sees the negated data, from above.
	up, down bettor
}

// A Verdict is what a Sequence has shown.
type Verdict string

// A wins if the differences, A less B, have a mean above 0.
const (
	Undecided Verdict = "undecided"
	AWins     Verdict = "a"
	BWins     Verdict = "b"
	Equal     Verdict = "equal"
)

// NewSequence calls the two equal once their difference is shown to be within margin, which is in (0, 1).
func NewSequence(margin float64) *Sequence { return &Sequence{margin: margin} }

// Add takes the next pair's difference. Pairs must come in the order of their
// launch, since the order in which they finish depends on how they went.
func (s *Sequence) Add(difference float64) {
	s.sum += difference
	s.observed++
	s.add(difference, -difference)
}

// AddError takes a pair that has no difference. It counts against each bound as much as any could.
func (s *Sequence) AddError() { s.add(-1, -1) }

func (s *Sequence) add(up, down float64) {
	s.pairs++
	s.up.add(up, s.margin)
	s.down.add(down, s.margin)
}

// Pairs counts what has been added.
func (s *Sequence) Pairs() int { return s.pairs }

// Verdict takes constant time.
func (s *Sequence) Verdict() Verdict {
	switch {
	case s.up.againstZero.rejects():
		return AWins
	case s.down.againstZero.rejects():
		return BWins
	case s.up.againstMargin.rejects() && s.down.againstMargin.rejects():
		return Equal
	}
	return Undecided
}

// Interval takes time in proportion to the number of distinct differences.
func (s *Sequence) Interval() Interval {
	return Interval{FixedSuite, "confidence_sequence", s.sum / float64(max(1, s.observed)), s.up.lowerBound(), -s.down.lowerBound()}
}

// PairsForMargin is about how many pairs show two equal agents to be equal:
// if they always score the same, and if each passes half the time at random.
// A count past most is given as most.
func PairsForMargin(margin float64, most int) (identical, coinFlips int) {
	needed := func(pattern ...float64) int {
		s := NewSequence(margin)
		for s.pairs < most && s.Verdict() != Equal {
			s.Add(pattern[s.pairs%len(pattern)])
		}
		return s.pairs
	}
	return needed(0), needed(1, 0, -1, 0)
}

// A bettor bets that the mean of its values is above one hypothesis or another.
type bettor struct {
	againstZero, againstMargin wealth
	// values and counts are a histogram, in order of first sight.
	values []float64
	counts []float64
	index  map[float64]int
}

func (b *bettor) add(value, margin float64) {
	b.againstZero.bet(value, 0, 1)
	b.againstMargin.bet(value, -margin, 1)
	if b.index == nil {
		b.index = map[float64]int{}
	}
	if _, seen := b.index[value]; !seen {
		b.index[value] = len(b.values)
		b.values, b.counts = append(b.values, value), append(b.counts, 0)
	}
	b.counts[b.index[value]]++
}

// lowerBound is the largest mean that the values reject. Wealth falls as the hypothesis rises.
func (b *bettor) lowerBound() float64 {
	rejected, kept := -1.0, 1.0
	for range 40 {
		middle := (rejected + kept) / 2
		var w wealth
		for i, value := range b.values {
			w.bet(value, middle, b.counts[i])
		}
		if w.rejects() {
			rejected = middle
		} else {
			kept = middle
		}
	}
	return rejected
}

// A wealth is the logarithm of what each of the stakes 0.1 to 0.9 has won.
type wealth [9]float64

func (w *wealth) bet(value, hypothesis, times float64) {
	for i := range w {
		stake := float64(i+1) / 10
		w[i] += times * math.Log(1-stake+stake*(1+value)/(1+hypothesis))
	}
}

// mixture may be +Inf, which still compares rightly.
func (w *wealth) mixture() float64 {
	sum := 0.0
	for _, logWealth := range w {
		sum += math.Exp(logWealth)
	}
	return sum / float64(len(w))
}

func (w *wealth) rejects() bool { return w.mixture() >= 2/Alpha }
