package acp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

const modelVariable = "BENCHFLOW_PROVIDER_MODEL"

func (s *session) launch(ctx context.Context, sb sandbox.Sandbox) error {
	if err := sb.CopyIn(ctx, s.supportFiles()); err != nil {
		return err
	}
	cmd := sandbox.Cmd{Args: []string{"bash", "-c", s.manifest.LaunchCmd}, Dir: s.job.Paths.Workspace, Env: s.environ()}
	err := s.link.start(ctx, cmd)
	if errors.Is(err, sandbox.ErrCannotStart) {
		cmd.Args[0] = "sh"
		err = s.link.start(ctx, cmd)
	}
	return err
}

func (s *session) environ() agent.Environ {
	defaults := agent.Environ{"CLAUDE_CODE_MAX_OUTPUT_TOKENS=128000", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	env := defaults.With(s.job.Environ()...).With("PWD=" + s.job.Paths.Workspace)
	if s.job.Model == nil && s.Model != "" {
		env = env.With(modelVariable + "=" + s.modelName())
	}
	return env.With(s.mapped(env)...)
}

// mapped returns the variables that the manifest copies from env.
func (s *session) mapped(env agent.Environ) (entries []string) {
	gateway := agent.Job{Model: s.job.Model}.Environ()
	for _, source := range slices.Sorted(maps.Keys(s.manifest.EnvMapping)) {
		target, value := s.manifest.EnvMapping[source], env.Get(source)
		pinned := slices.Contains(s.Pinned, target) && gateway.Get(source) == ""
		if strings.TrimSpace(value) != "" && !pinned {
			entries = append(entries, target+"="+value)
		}
	}
	return entries
}
