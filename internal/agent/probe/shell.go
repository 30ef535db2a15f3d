package probe

import (
	"context"
	"path"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

// A Shell plays a probe in a task's own machine, where there may be no more than sh.
type Shell func(agent.Job) ShellScript

// A ShellScript starts in the workspace.
type ShellScript struct {
	Text string
	// Args are its parameters, so that no name is ever part of its Text.
	Args []string
	// Files are staged in the folder $PROBE.
	Files []sandbox.File
}

const shellDir = "probe"

// Run implements agent.Agent.
func (s Shell) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	script := s(job)
	for i, file := range script.Files {
		script.Files[i].Path = path.Join(shellDir, file.Path)
	}
	if err := sb.CopyIn(ctx, script.Files); err != nil {
		return agent.Ending{}, err
	}
	// A probe that is refused a write has still played its part.
	return job.Exec(ctx, sb, sandbox.Cmd{
		Args: append([]string{"sh", "-c", script.Text + "\nexit 0", "sh"}, script.Args...), Dir: job.Paths.Workspace,
		Env: job.Environ().With("PROBE=" + path.Join(job.Paths.RunDir, shellDir)),
	})
}
