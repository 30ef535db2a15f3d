package episode

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"

	"agentbench/internal/record"
	"agentbench/internal/text"
)

// The trajectory is for reading; the streams themselves are stored apart.
const (
	maxSteps     = 5000
	maxStepBytes = 2000
)

// A timeline turns an agent's output into trajectory steps and live activity.
type timeline struct {
	stdout, stderr lineWriter
	watcher        Watcher

	mu        sync.Mutex
	steps     []record.Step
	toolCalls int
}

func newTimeline(label string, watcher Watcher) *timeline {
	t := &timeline{watcher: watcher}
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
	if t.add(stepType, line) == 0 {
		t.watcher.Activity(line)
	}
}

// add returns the count of tool calls so far, which says more than output does.
func (t *timeline) add(stepType, content string) (toolCalls int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps = append(t.steps, record.Step{Type: stepType, Content: content, Timestamp: float64(time.Now().UnixMicro()) / 1e6})
	return t.toolCalls
}

func (t *timeline) toolCalled(tool string) {
	t.mu.Lock()
	t.toolCalls++
	calls := t.toolCalls
	t.mu.Unlock()
	t.watcher.Activity(fmt.Sprintf("%s · last: %s", text.Count(calls, "call"), tool))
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
