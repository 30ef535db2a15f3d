package wire

import (
	"encoding/binary"
	"io"
)

// A Report is news of a Command from the helper that watches it. The first
// tells how the start went, and Started is followed by Exited. The helper hangs
// up when no descendant of the Command is left.
type Report struct {
	Event Event
	Value uint32
}

// An Event says what a Report's Value means.
type Event uint32

// The Value of Exited is the exit code, and that of a failure is an errno.
// A helper that knows that no descendant is left says ExitedLast instead.
const (
	Started Event = iota
	Exited
	BadDir
	BadProgram
	HelperFailed
	ExitedLast
)

// An Order is one byte from the harness to that helper. A hang-up means Kill.
type Order byte

// Orders apply to the Command and all its descendants.
const (
	Terminate Order = iota + 1
	Kill
)

// Write sends the Report as it is laid out in memory.
func (r Report) Write(w io.Writer) error {
	return binary.Write(w, binary.NativeEndian, r)
}

// ReadReport receives what Write sent.
func ReadReport(r io.Reader) (Report, error) {
	var report Report
	err := binary.Read(r, binary.NativeEndian, &report)
	return report, err
}
