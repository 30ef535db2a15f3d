package episode

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"agentbench/internal/record"
	"agentbench/internal/text"
)

// The trajectory is for reading; the streams themselves are stored apart.
const (
	maxSteps     = 5000
	maxStepBytes = 2000
)

// A callCounter shows tool calls as activity, across an episode's stages.
type callCounter struct {
	watcher Watcher
	count   atomic.Int64
}

func (c *callCounter) add(tool string) {
	c.watcher.Activity(fmt.Sprintf("%s · last: %s", text.Count(int(c.count.Add(1)), "call"), tool))
}

// A timeline turns one stage's output into trajectory steps and live activity.
type timeline struct {
	stdout, stderr lineWriter
	watcher        Watcher
	calls          *callCounter
	steps          []record.Step
}

func newTimeline(label string, watcher Watcher, calls *callCounter) *timeline {
	t := &timeline{watcher: watcher, calls: calls}
	t.stdout.onLine, t.stderr.onLine = t.printed, watcher.Output
	t.add("start", label)
	return t
}

func (t *timeline) printed(line string) {
	t.watcher.Output(line)
	stepType := "observation"
	for _, marked := range []string{"thought", "tool_call", "observation", "error"} {
		if rest, found := strings.CutPrefix(line, "["+strings.ToUpper(marked)+"]"); found {
			stepType, line = marked, strings.TrimSpace(rest)
			break
		}
	}
	t.add(stepType, line)
	// Tool calls, once there are any, say more than output does.
	if t.calls.count.Load() == 0 {
		t.watcher.Activity(line)
	}
}

func (t *timeline) add(stepType, content string) {
	t.steps = append(t.steps, record.Step{Type: stepType, Content: content, Timestamp: float64(time.Now().UnixMicro()) / 1e6})
}

// finish is called once the streams are closed.
func (t *timeline) finish(c record.Conduct) []record.Step {
	t.stdout.flush()
	t.stderr.flush()
	if t.stdout.overflowed {
		t.add("observation", fmt.Sprintf("Only the first %d lines are here: see %s.", maxSteps, record.StdoutFile))
	}
	code := "none"
	if c.ExitCode != nil {
		code = fmt.Sprint(*c.ExitCode)
	}
	t.add("finish", fmt.Sprintf("exit_code=%s duration=%.2fs", code, c.DurationSeconds))
	return t.steps
}

// A lineWriter reports the start of each line that is not blank, up to maxSteps of them.
type lineWriter struct {
	onLine     func(string)
	line       []byte
	count      int
	overflowed bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0 && !w.overflowed; {
		part, after, ended := bytes.Cut(rest, []byte("\n"))
		w.line = append(w.line, part[:min(len(part), maxStepBytes-len(w.line))]...)
		if rest = after; ended {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	line := bytes.TrimSpace(w.line)
	w.line = w.line[:0]
	switch {
	case len(line) == 0:
	case w.count == maxSteps:
		w.overflowed = true
	default:
		w.count++
		w.onLine(string(line))
	}
}
