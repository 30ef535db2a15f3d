package episode

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/record"
	"agentbench/internal/text"
)

// The trajectory is for reading; the streams themselves are stored apart.
const (
	maxSteps     = 5000
	maxStepBytes = 2000
)

// A timeline turns one stage's output into trajectory steps and live activity.
type timeline struct {
	stdout, stderr lineWriter
	watcher        Watcher
	redact         func(string) string

	mu    sync.Mutex
	steps []record.Step
	// dropped counts the steps past maxSteps.
	dropped int
}

func newTimeline(label string, watcher Watcher, redact func(string) string) *timeline {
	t := &timeline{watcher: watcher, redact: redact}
	t.stdout.onLine, t.stderr.onLine = t.printed, watcher.Output
	t.steps = []record.Step{newStep("start", label, nil)}
	return t
}

// reported takes a step that has not passed through a stored stream.
func (t *timeline) reported(step agent.Step) {
	content := text.Clip(t.redact(step.Content), maxStepBytes)
	t.add(newStep(step.Type, content, step.Metadata))
	t.watcher.Output(fmt.Sprintf("[%s] %s", strings.ToUpper(step.Type), text.Line(content, 300)))
	if step.Type == "tool_call" {
		t.watcher.ToolCall(content, true)
	}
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
	t.add(newStep(stepType, line, nil))
	t.watcher.Activity(line)
}

func newStep(stepType, content string, metadata map[string]any) record.Step {
	return record.Step{Type: stepType, Content: content, Timestamp: float64(time.Now().UnixMicro()) / 1e6, Metadata: metadata}
}

func (t *timeline) add(step record.Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.steps) > maxSteps {
		t.dropped++
	} else {
		t.steps = append(t.steps, step)
	}
}

// finish is called once the streams are closed.
func (t *timeline) finish(c record.Conduct) []record.Step {
	t.stdout.flush()
	t.stderr.flush()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stdout.overflowed || t.dropped > 0 {
		t.steps = append(t.steps, newStep("observation", fmt.Sprintf("Only the first %d steps are here: see the agent's output.", maxSteps), nil))
	}
	code := "none"
	if c.ExitCode != nil {
		code = fmt.Sprint(*c.ExitCode)
	}
	return append(t.steps, newStep("finish", fmt.Sprintf("exit_code=%s duration=%.2fs", code, c.DurationSeconds), nil))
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
