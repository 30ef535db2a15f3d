package install

import (
	"context"
	"fmt"
	"path"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

const copySkills = `from=$1; shift; [ -d "$from" ] || exit 0
for dir; do mkdir -p "$dir" && cp -R "$from"/. "$dir" || exit; done`

// placeSkills puts the task's skills in each place where the agent looks for them.
// They are copies, since some agents follow no link.
func placeSkills(ctx context.Context, sb sandbox.Sandbox, job agent.Job, places []string) error {
	if job.SkillsDir() == "" {
		return nil
	}
	env := agent.Environ(job.Env)
	expand := strings.NewReplacer("$HOME", env.Get("HOME"), "${HOME}", env.Get("HOME"), "$WORKSPACE", job.Paths.Workspace, "${WORKSPACE}", job.Paths.Workspace)
	args := []string{"sh", "-c", copySkills, "sh", job.SkillsDir()}
	for _, place := range places {
		if place = path.Clean(expand.Replace(place)); place != job.SkillsDir() {
			args = append(args, place)
		}
	}
	ending, err := job.Exec(ctx, sb, sandbox.Cmd{Args: args, Env: env})
	if err == nil && ending.ExitCode != 0 {
		fmt.Fprintln(job.Stderr, "agentbench: warning: the task's skills could not be put in the agent's skill_paths")
	}
	return err
}
