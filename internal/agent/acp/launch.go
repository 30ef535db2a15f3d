package acp

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

const (
	// supportDir is beside the workspace, so it is no part of the evidence, and
	// at the same depth, so the MCP relay finds its endpoint in the parent folder.
	supportDir = "acp"
	relayFile  = "mcp_server.py"

	mcpServerName = "agentbench"
	modelVariable = "BENCHFLOW_PROVIDER_MODEL"
)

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

// supportFiles are the tools' stdio relay, which not every workspace has.
func (s *session) supportFiles() []sandbox.File {
	if s.job.ToolsURL == "" {
		return nil
	}
	relay := tools.ClientFiles(&task.Toolbox{Style: task.MCPTools})[relayFile]
	return []sandbox.File{{Path: supportDir + "/" + relayFile, Data: []byte(relay)}}
}

// mcpServers offers the task's tools.
func (s *session) mcpServers(overHTTP bool) []sdk.McpServer {
	switch {
	case s.job.ToolsURL == "":
		return []sdk.McpServer{}
	case overHTTP:
		return []sdk.McpServer{{Http: &sdk.McpServerHttpInline{Type: "http", Name: mcpServerName, Url: s.job.ToolsURL, Headers: []sdk.HttpHeader{}}}}
	}
	relay := path.Join(s.job.Paths.RunDir, supportDir, relayFile)
	return []sdk.McpServer{{Stdio: &sdk.McpServerStdio{Name: mcpServerName, Command: "python3", Args: []string{relay}, Env: []sdk.EnvVariable{}}}}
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
