package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentbench/internal/record"
)

// watch shows a run of four episodes: one passes after a minute, while another prints escapes.
func watch(t *testing.T, opts Options) string {
	var out strings.Builder
	opts.Out = &out
	synctest.Test(t, func(*testing.T) {
		c := New(opts)
		c.Begin(4, 0, 0)
		const quick, slow = "t-seed1-run1", "t-seed2-run1"
		first := c.Started(quick)
		first.ToolCall("ls", true)
		first.ToolCall("ls", false)
		first.Spent(12_345, new(0.5))
		c.Started(slow).Activity("thinking\x1b[31m")
		time.Sleep(time.Minute)
		synctest.Wait()
		c.Finished(quick, &record.Record{Judgement: record.Judgement{
			Passed: true, Overall: new(1.0), Outcome: record.Outcome{Status: record.Passed},
		}})
		time.Sleep(redrawEvery)
		synctest.Wait()
		c.Close()
	})
	return out.String()
}

func TestPlainLinesAndHeartbeat(t *testing.T) {
	want := "… 0.8min, 1 tool calls (last: ls) in t-seed1-run1; 0/4 done, 2 running\n[1/4] ✓ t-seed1-run1 passed, overall 1.00, 0.0s\n"
	if got := watch(t, Options{}); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestDashboard(t *testing.T) {
	got := watch(t, Options{Size: func() (int, int) { return 53, 24 }})
	lastFrame := "██░░░░░░ 1/4 · 1:00 · 3:01 left\n" +
		"1 passed · 0 failed · 0 errored · 1 running · 2 queued\n12.3k tok · $0.5000\n" +
		`  t-seed2-run1   1:00  thinking\x1b[31m` + "\x1b[?7h\n\r\x1b[4A\x1b[J"
	if !strings.HasSuffix(got, lastFrame) || !strings.Contains(got, "1 call · 12.3k") {
		t.Errorf("it ends with %q", got[len(got)-len(lastFrame):])
	}
}
