// Package ab decides an A/B test: two agents attempt the same stream of
// instances, until a confidence sequence over their differences gives a verdict.
package ab

import (
	"sync"

	"agentbench/internal/record"
	"agentbench/internal/stats"
)

// The arms.
const (
	A = iota
	B
)

// A Test takes episodes in any order, and weighs pairs in the order of the
// plan. It is safe for concurrent use.
type Test struct {
	margin float64
	most   int

	mu       sync.Mutex
	sequence *stats.Sequence
	errored  int
	// waiting holds the episodes of pairs that cannot be weighed yet.
	waiting map[int]*pair
}

type pair struct {
	overall [2]*float64
	arrived int
}

// New returns a Test of at most that many pairs.
func New(margin float64, most int) *Test {
	return &Test{margin: margin, most: most, sequence: stats.NewSequence(margin), waiting: map[int]*pair{}}
}

// Observe takes the overall score of one arm's episode at an index of the plan,
// nil if it errored. It reports whether there is a verdict, after which nothing changes.
func (t *Test) Observe(arm, index int, overall *float64) (decided bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting[index] == nil {
		t.waiting[index] = &pair{}
	}
	t.waiting[index].overall[arm] = overall
	t.waiting[index].arrived++

	for t.sequence.Verdict() == stats.Undecided {
		next := t.waiting[t.sequence.Pairs()]
		if next == nil || next.arrived < 2 {
			return false
		}
		delete(t.waiting, t.sequence.Pairs())
		if a, b := next.overall[A], next.overall[B]; a != nil && b != nil {
			t.sequence.Add(*a - *b)
		} else {
			t.errored++
			t.sequence.AddError()
		}
	}
	return true
}

// State is where the Test stands. One that ran out of pairs stays open if some
// errored, since running those again may yet decide it.
func (t *Test) State() record.Sequence {
	t.mu.Lock()
	defer t.mu.Unlock()
	verdict, pairs := t.sequence.Verdict(), t.sequence.Pairs()
	return record.Sequence{
		Verdict: verdict, Closed: verdict != stats.Undecided || (pairs == t.most && t.errored == 0),
		Pairs: pairs, ErroredPairs: t.errored, Margin: t.margin, Difference: record.RoundInterval(t.sequence.Interval()),
	}
}

// FromRecords is where the test between two arms stands, by their stored Records alone.
func FromRecords(a, b *record.Run) (record.Sequence, error) {
	t := New(a.Manifest.Arm.Margin, a.Manifest.Plan.Draw.Most)
	for arm, run := range []*record.Run{A: a, B: b} {
		index := 0
		err := run.Each(run.Read, func(e record.Entry) {
			if e.Record != nil {
				t.Observe(arm, index, e.Record.Overall)
			}
			index++
		})
		if err != nil {
			return record.Sequence{}, err
		}
	}
	return t.State(), nil
}
