package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentbench/internal/text"
)

const (
	mostRows = 12
	// narrow is the width below which the counts lose their words.
	narrow = 53
)

// erase returns the escapes that remove the dashboard, and forgets it.
func (c *Console) erase() string {
	if c.drawn == 0 {
		return ""
	}
	escapes := fmt.Sprintf("\r\x1b[%dA\x1b[J", c.drawn)
	c.drawn = 0
	return escapes
}

// draw turns off line wrapping meanwhile, so that each line takes exactly one
// row however narrow the terminal is.
func (c *Console) draw() {
	columns, rows := c.opts.Size()
	lines := c.state.dashboard(columns, rows-1, c.opts.Style)
	if c.opts.Gauge != nil {
		lines[0] = strings.Replace(lines[0], " left", " left at most", 1)
		lines = slices.Insert(lines, 0, c.opts.Gauge(columns))
	}
	fmt.Fprint(c.opts.Out, c.erase()+"\x1b[?7l"+strings.Join(lines, "\n")+"\x1b[?7h\n")
	c.drawn = len(lines)
}

func (s *state) dashboard(columns, rows int, style text.Style) []string {
	barWidth := min(40, max(5, columns-45))
	filled := barWidth * s.done() / s.planned
	queued := s.planned - s.done() - len(s.running)
	lines := []string{
		fmt.Sprintf("%s%s %d/%d · %s · %s", style.Good(strings.Repeat("█", filled)), style.Faint(strings.Repeat("░", barWidth-filled)),
			s.done(), s.planned, clock(time.Since(s.began)), s.timeLeft()),
		fmt.Sprintf("%s · %s · %s · %d running · %d queued", count(s.passed, "passed", style.Good), count(s.failed, "failed", style.Bad),
			count(s.errored, "errored", style.Warning), len(s.running), queued),
	}
	if columns < narrow {
		lines[1] = fmt.Sprintf("%s · %s · %s", count(s.passed, "✓", style.Good), count(s.failed, "✗", style.Bad), count(s.errored, "!", style.Warning))
	}
	if s.tokens > 0 {
		lines = append(lines, s.spending())
	}
	shown := s.running[:max(0, min(len(s.running), mostRows, rows-len(lines)-2))]
	label := func(r *row) string { return text.Line(r.label, max(10, columns*3/5-5)) }
	labelWidth := 0
	for _, r := range shown {
		labelWidth = max(labelWidth, text.Width(label(r)))
	}
	for _, r := range shown {
		start := fmt.Sprintf("  %s%s %6s  ", label(r), strings.Repeat(" ", labelWidth-text.Width(label(r))), clock(time.Since(r.began)))
		lines = append(lines, start+style.Faint(text.Line(r.describe(), max(1, columns-text.Width(start)-1))))
	}
	if more := len(s.running) - len(shown); more > 0 {
		lines = append(lines, style.Faint(fmt.Sprintf("  … and %d more", more)))
	}
	return lines
}

func count(n int, what string, paint func(string) string) string {
	if n == 0 {
		return "0 " + what
	}
	return paint(fmt.Sprintf("%d %s", n, what))
}

func (s *state) timeLeft() string {
	done := s.done() - s.resumed
	if done == 0 {
		return "estimating…"
	}
	return clock(time.Since(s.began)/time.Duration(done)*time.Duration(s.planned-s.done())) + " left"
}

func (r *row) describe() string {
	var parts []string
	if calls := r.toolCalls(); calls > 0 {
		parts = append(parts, text.Count(calls, "call"))
	}
	if r.tokens > 0 {
		parts = append(parts, tokens(r.tokens))
	}
	if r.activity == r.lastTool && r.lastTool != "" {
		return strings.Join(append(parts, "last: "+text.Line(r.lastTool, 30)), " · ")
	}
	return strings.Join(append(parts, r.activity), " · ")
}

func tokens(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM tok", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk tok", float64(n)/1e3)
	}
	return fmt.Sprintf("%d tok", n)
}

func (s *state) spending() string {
	if s.unpriced {
		return tokens(s.tokens) + " · cost n/a"
	}
	return fmt.Sprintf("%s · $%.4f", tokens(s.tokens), s.usd)
}

// heartbeat speaks of the episode that has run longest.
func (s *state) heartbeat() string {
	counts := fmt.Sprintf("%d/%d done, %d running", s.done(), s.planned, len(s.running))
	if len(s.running) == 0 {
		return "… " + counts
	}
	r := s.running[0]
	line := fmt.Sprintf("… %.1fmin, %d tool calls (last: %s)", time.Since(r.began).Minutes(), r.toolCalls(), text.Line(r.activity, 60))
	if len(s.running) > 1 {
		line += fmt.Sprintf(" in %s; %s", text.Inert(r.label), counts)
	}
	return line
}

func clock(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
