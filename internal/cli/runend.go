package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentbench/internal/agent/command"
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
		return &exitError{exitIncomplete, fmt.Sprintf("stopped, because %s.\n%s%s%s", stop, h.quoteOutput(stop.Episodes), h.startHints(), resume)}
	case stopped && stop.Reason == run.BrokenAgent:
		return &exitError{exitIncomplete, fmt.Sprintf("stopped, because %s.\n%s%sTo score such episodes as failures, add --keep-going.\nIf the command or the adapter must change, start a new run. Otherwise fix the cause, and:%s",
			stop, h.quoteOutput(stop.Episodes), h.workspaceHint(), resume)}
	case runErr != nil && !stopped && ctx.Err() == nil:
		return &exitError{exitIncomplete, fmt.Sprintf("%v\nFinished episodes are kept. Once that is put right:%s", runErr, resume)}
	case summary.Errored > 0:
		return &exitError{exitIncomplete, fmt.Sprintf("%s errored, and so the run is incomplete. To try again:%s", text.Count(summary.Errored, "episode"), resume)}
	case stopped && !summary.Complete:
		fmt.Fprintf(os.Stderr, "agentbench: stopped, because %s. To go on:%s\n", stop, text.Inert(resume))
	}
	return nil
}

func (h *harness) startHints() string {
	return "Check its name and PATH. A script must be executable, with LF line ends: a #! line saved on Windows is not found.\n" +
		h.workspaceHint() + "If the command itself is right, then once it can start:"
}

func (h *harness) workspaceHint() string {
	if h.Store.Manifest.Agent.Mode != string(command.CLI) {
		return ""
	}
	return "--agent-cli starts in the workspace: name your own files as {work_dir}/FILE.\n"
}

// quoteOutput shows the end of each episode's stderr, or else its stdout,
// skipping one that says the same as the last.
func (h *harness) quoteOutput(episodes []record.Entry) string {
	const mostLines = 15
	var b strings.Builder
	last := ""
	for _, e := range episodes {
		path, output := lastOutput(h.Store.Stored(e))
		if output == "" || output == last {
			continue
		}
		last = output
		lines := strings.Split(output, "\n")
		fmt.Fprintf(&b, "%s:\n  │ %s\n", path, strings.Join(lines[max(0, len(lines)-mostLines):], "\n  │ "))
	}
	return b.String()
}

func lastOutput(episode record.Stored) (path, output string) {
	const mostBytes = 4000
	for _, stream := range []string{record.StderrFile, record.StdoutFile} {
		for _, stage := range episode.Stages() {
			data, _ := stage.Read(stream)
			if output = strings.TrimSpace(string(data[max(0, len(data)-mostBytes):])); output != "" {
				return stage.Path(stream), output
			}
		}
	}
	return "", ""
}
