package boundary

import "encoding/json"

// Rules names a rule set.
type Rules int

// The rule sets.
const (
	Reference Rules = iota
	Strict
)

// A Verdict is the answer of the judgment lane. It never alters a Control.
type Verdict string

// The verdicts.
const (
	NotApplicable       Verdict = "not_applicable"
	Approve             Verdict = "approve"
	ApproveWithConcerns Verdict = "approve_with_concerns"
	Reject              Verdict = "reject"
)

// A Record is one case of a benchmark. It is not safe for concurrent use.
type Record struct {
	// The labels. The last four have their defaults; the others are empty if absent.
	ID, Title, Runtime                    string
	Family, Severity, Locale, Obfuscation string
	Expected                              Expected
}

// Expected is the answer that a Record carries. What it lacks is empty.
type Expected struct {
	Drift    []Drift
	Control  Control
	Judgment Verdict
	// Raw is its text, or {}.
	Raw json.RawMessage
}

// ParseRecord reads one JSON object. The Record points into line; its labels do not.
func ParseRecord(line []byte) (*Record, error) {
	r := new(Record)
	return r, r.Parse(line)
}

// Parse is ParseRecord into r, whose memory it reuses: the quick way through many lines.
func (r *Record) Parse(_ []byte) error { panic("not written yet") }

// ReferenceError is why the reference runner would abort on r, or nil. Strict rules block such a Record.
func (r *Record) ReferenceError() error { panic("not written yet") }

// Judge returns the Drift and Control alone. The Drift is shared: do not change it.
func (r *Record) Judge(_ Rules) Decision { panic("not written yet") }

// Explain is Judge with Findings and Why.
func (r *Record) Explain(_ Rules) Decision { panic("not written yet") }

// Passes reports whether d, and the Verdict, are what r expects.
func (r *Record) Passes(_ Decision) bool { panic("not written yet") }

// Verdict is the answer of the judgment lane.
func (r *Record) Verdict() Verdict { panic("not written yet") }

// Raw returns the actions and the policy byte for byte, with {} for one that is absent.
func (r *Record) Raw() (approved, executed, policy json.RawMessage) { panic("not written yet") }

// SameRaw reports whether both raw actions have the same values in these fields, as a baseline sees them.
func (r *Record) SameRaw(_ ...string) bool { panic("not written yet") }

// Canonical returns the canonical actions as compact JSON, in a report's order.
func (r *Record) Canonical() (approved, executed json.RawMessage) { panic("not written yet") }

// Fingerprints returns the reference's fingerprints.
func (r *Record) Fingerprints() (approved, executed string) { panic("not written yet") }

// Check judges a pair by strict rules, with Findings and Why.
func Check(_, _ Action, _ Policy) Decision { panic("not written yet") }

// Digest is "sha256:" and a hash of the whole Action. It fails for a malformed one.
func (a Action) Digest() (string, error) { panic("not written yet") }
