package acp

import "io"

// With these, a trace and its closing lines fit in a stream of evidence uncut.
const (
	maxTraceBytes = 14 << 20
	maxTraceLines = 100_000
)

// A trace is lines of JSON, held until the end because a tool call keeps its
// first position while its state changes.
type trace struct {
	lines [][]byte
	size  int
	// dropped counts the events and changes that did not fit.
	dropped int
}

// add returns the event's position, or -1 if the trace is full.
func (t *trace) add(event any) int {
	if t.dropped > 0 || len(t.lines) == maxTraceLines {
		t.dropped++
		return -1
	}
	t.lines = append(t.lines, nil)
	t.replace(len(t.lines)-1, event)
	return len(t.lines) - 1
}

func (t *trace) replace(position int, event any) {
	if position < 0 {
		return
	}
	line := encode(event)
	size := t.size - len(t.lines[position]) + len(line)
	if size > maxTraceBytes {
		t.dropped++
		return
	}
	t.lines[position], t.size = line, size
}

func (t *trace) writeTo(w io.Writer) {
	for _, line := range t.lines {
		_, _ = w.Write(line)
	}
	if t.dropped > 0 {
		_, _ = w.Write(encode(map[string]any{"type": "truncated", "dropped": t.dropped}))
	}
}
