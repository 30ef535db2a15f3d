package leaderboard

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"agentbench/internal/record"
	"agentbench/internal/submission"
)

// A kind says whether a table ranks, or why not.
type kind int

const (
	ranked kind = iota
	partial
	noEvidence
)

func (k kind) String() string { return [...]string{"ranked", "partial", "no_evidence"}[k] }

// What is known of the instances that an entry ran.
const (
	development    = "development"
	heldOut        = "held_out"
	claimedHeldOut = "claimed_held_out"
)

// A likeness is what the entries of one table share.
type likeness struct {
	Verified bool
	Kind     kind
	// Fingerprint is of the content or, without evidence, of the suite.
	Fingerprint string
	// The rest is set for ranked tables only.
	Plan, Conditions, Instances string
}

func likenessOf(e *submission.Entry) likeness {
	verified := e.Trust.Status == submission.Verified
	switch v := e.Evidence; {
	case v == nil:
		return likeness{Verified: verified, Kind: noEvidence, Fingerprint: e.Benchmark.SuiteFingerprint}
	case v.Partial != "":
		return likeness{Verified: verified, Kind: partial, Fingerprint: v.ContentFingerprint}
	default:
		return likeness{verified, ranked, v.ContentFingerprint, v.Plan, v.Conditions, instancesOf(e)}
	}
}

func instancesOf(e *submission.Entry) string {
	switch {
	case e.Evidence == nil:
		return ""
	case e.Trust.HeldOut:
		return heldOut
	case e.Evidence.ClaimsHeldOut:
		return claimedHeldOut
	}
	return development
}

func (l likeness) unverified() likeness {
	l.Verified = false
	return l
}

// A table has at least one entry.
type table struct {
	likeness
	ID      string
	Entries []*entry
	// Suite and Level are what most of the entries call them, so that one cannot rename the table.
	Suite string
	Level int
	// Page is the file in which the whole table begins.
	Page string
}

func newTable(l likeness) *table {
	name := fmt.Appendf(nil, "%t %s %q", l.Verified, l.Kind, []string{l.Fingerprint, l.Plan, l.Conditions, l.Instances})
	return &table{likeness: l, ID: record.Digest(name)[:16]}
}

// Ranked says whether the entries have ranks.
func (t *table) Ranked() bool { return t.Kind == ranked }

// Builtin says that the content fingerprint is a built-in suite's.
func (t *table) Builtin() bool { return t.Kind != noEvidence && t.Entries[0].Evidence.Builtin != "" }

// Custom says that the content fingerprint is known, and is no built-in suite's.
func (t *table) Custom() bool { return t.Kind != noEvidence && !t.Builtin() }

func (t *table) arrange() {
	if t.Ranked() {
		rank(t.Entries)
	}
	slices.SortFunc(t.Entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(orZero(b.Overall), orZero(a.Overall)), cmp.Compare(a.ID, b.ID))
	})
	t.Suite = commonest(t.Entries, func(e *entry) string { return e.Benchmark.SuiteName + " " + e.Benchmark.SuiteVersion })
	if t.Kind != noEvidence {
		t.Level = commonest(t.Entries, func(e *entry) int { return e.Evidence.Level })
	}
}

// rank gives each entry 1 plus the number whose interval lies wholly above its own.
func rank(entries []*entry) {
	n := len(entries)
	lows, highs := make([]float64, n), make([]float64, n)
	for i, e := range entries {
		lows[i], highs[i] = e.Evidence.Interval.Low, e.Evidence.Interval.High
	}
	slices.Sort(lows)
	slices.Sort(highs)
	for _, e := range entries {
		own := e.Evidence.Interval
		above := n - sort.Search(n, func(i int) bool { return lows[i] > own.High })
		below := sort.SearchFloat64s(highs, own.Low)
		e.Rank, e.TiedWith = 1+above, n-1-above-below
	}
}

func commonest[T comparable](entries []*entry, of func(*entry) T) (winner T) {
	votes := map[T]int{}
	for _, e := range entries {
		value := of(e)
		if votes[value]++; votes[value] > votes[winner] {
			winner = value
		}
	}
	return winner
}
