package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentbench/internal/record"
	"agentbench/internal/run"
	"agentbench/internal/text"
)

// explainEnd says why a run is not complete and how to go on, with the exit code for that.
func (h *harness) explainEnd(ctx context.Context, summary *record.Summary, runErr error) error {
	stop, stopped := errors.AsType[*run.Stop](runErr)
	resume := "\n  " + h.resumeCommand()
	switch {
	case ctx.Err() != nil && !summary.Complete:
		return &exitError{exitInterrupted, fmt.Sprintf("interrupted with %d of %d episodes finished. To go on:%s", summary.Scored, summary.Planned, resume)}
	case stopped && stop.Reason == run.CannotStart:
		return &exitError{exitIncomplete, fmt.Sprintf("stopped, because %s.\n%sCheck its name and PATH. Once it is installed:%s", stop, h.quoteOutput(stop.Episodes), resume)}
	case stopped && stop.Reason == run.BrokenAgent:
		return &exitError{exitIncomplete, fmt.Sprintf("stopped, because %s.\n%sFix the agent's set-up and resume, or add --keep-going to score such episodes as failures:%s",
			stop, h.quoteOutput(stop.Episodes), resume)}
	case runErr != nil && !stopped && ctx.Err() == nil:
		return &exitError{exitIncomplete, fmt.Sprintf("%v\nFinished episodes are kept. Once that is put right:%s", runErr, resume)}
	case summary.Errored > 0:
		return &exitError{exitIncomplete, fmt.Sprintf("%s errored, and so the run is incomplete. To try again:%s", text.Count(summary.Errored, "episode"), resume)}
	case stopped && !summary.Complete:
		fmt.Fprintf(os.Stderr, "agentbench: stopped, because %s. To go on:%s\n", stop, text.Inert(resume))
	}
	return nil
}

// quoteOutput shows the end of each episode's stderr, or else its stdout,
// skipping one that says the same as the last.
func (h *harness) quoteOutput(episodes []record.Entry) string {
	const mostLines = 15
	var b strings.Builder
	last := ""
	for _, e := range episodes {
		stream, output := "", ""
		for _, stream = range []string{record.StderrFile, record.StdoutFile} {
			data, _ := h.Store.Stored(e).Read(stream)
			if output = strings.TrimSpace(string(data[max(0, len(data)-4000):])); output != "" {
				break
			}
		}
		if output == "" || output == last {
			continue
		}
		last = output
		lines := strings.Split(output, "\n")
		fmt.Fprintf(&b, "%s:\n  │ %s\n", h.Store.Path(e.Episode, stream), strings.Join(lines[max(0, len(lines)-mostLines):], "\n  │ "))
	}
	return b.String()
}
