package gate

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"agentbench/internal/signing"
)

// maxLineBytes leaves room for an action that has all of its arguments again as its resource.
const maxLineBytes = 8 * maxArgumentBytes

// A ledger is the gate's whole state. It follows from the receipts alone, so
// an approval is spent by the very write that lets its call run.
type ledger struct {
	head   string
	length int
	// holds are those not yet used, oldest first.
	holds []*hold
}

// A hold is a call that waits, or that was denied.
type hold struct {
	*decision
	since  time.Time
	denier string
}

func (l *ledger) apply(r *receipt) {
	l.head, l.length = r.digest, r.Sequence
	d := r.Decision
	if d == nil {
		return
	}
	l.holds = slices.DeleteFunc(l.holds, func(h *hold) bool {
		return !r.Time.Before(h.HoldExpires) || d.Outcome == Allowed && h.Hold == d.Hold
	})
	if !d.HoldExpires.IsZero() {
		l.holds = append(l.holds, &hold{decision: d, since: r.Time})
	}
	for _, v := range d.Approvers {
		if i := slices.IndexFunc(l.holds, func(h *hold) bool { return h.Hold == v.Hold }); i >= 0 && v.Denies {
			l.holds[i].denier = v.Name
		}
	}
}

// live returns the holds that still count under a policy.
func (l *ledger) live(p *Policy, now time.Time) []*hold {
	return slices.DeleteFunc(slices.Clone(l.holds), func(h *hold) bool { return h.Policy != p.Digest || !now.Before(h.HoldExpires) })
}

// A ChainError says where a chain of receipts stops being evidence.
type ChainError struct {
	File string
	Line int
	Err  error
}

func (e *ChainError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }

func (e *ChainError) Unwrap() error { return e.Err }

// A tail is how a file of receipts ends.
type tail struct {
	// torn is what a write that was cut short left, after the size bytes that are sound.
	torn []byte
	size int64
	// unterminated is true if the last receipt is whole but for its newline.
	unterminated bool
}

// read checks and applies each receipt. visit, if not nil, sees it first.
func (l *ledger) read(file string, from io.Reader, key signing.PublicKey, visit func(*receipt) error) (end tail, _ error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanWithNewline)
	for lines.Scan() {
		line, terminated := bytes.CutSuffix(lines.Bytes(), []byte("\n"))
		if !terminated && !json.Valid(line) {
			end.torn = bytes.Clone(line)
			break
		}
		r, err := l.next(bytes.TrimSuffix(line, []byte("\r")), key)
		if err == nil && visit != nil {
			err = visit(r)
		}
		if err != nil {
			return end, &ChainError{file, l.length + 1, err}
		}
		l.apply(r)
		end.size, end.unterminated = end.size+int64(len(lines.Bytes())), !terminated
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return end, &ChainError{file, l.length + 1, errors.New("the line is longer than any receipt")}
	}
	return end, lines.Err()
}

func (l *ledger) next(line []byte, key signing.PublicKey) (*receipt, error) {
	r, err := parseReceipt(line, key)
	switch {
	case err != nil:
		return nil, err
	case r.Sequence != l.length+1:
		return nil, fmt.Errorf("receipt %d stands where %d belongs: one was removed, repeated or moved", r.Sequence, l.length+1)
	case r.Previous != l.head:
		return nil, errors.New("the receipt does not follow from the one before: it belongs to another chain")
	case r.Decision != nil && !r.Decision.HoldExpires.IsZero() && (r.Decision.Action == nil || !isHoldID(r.Decision.Hold)):
		return nil, errors.New("the receipt opens a hold without an action or a proper id")
	}
	return r, nil
}

func scanWithNewline(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
