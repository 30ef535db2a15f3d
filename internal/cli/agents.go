package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentbench/internal/agent"
	"agentbench/internal/agent/builtin"
	"agentbench/internal/agent/command"
	"agentbench/internal/record"
)

// agentModes has a row for each way to name an agent.
var agentModes = []struct{ mode, flag, usage string }{
	{builtin.Mode, "agent", "a built-in agent's `NAME`: reference or idle"},
	{string(command.CLI), "agent-cli", "run `CMD` in the workspace, with the prompt on stdin or as {prompt}"},
	{string(command.Exec), "agent-exec", "run `CMD` with --task, --workspace, --result and --prompt"},
	{string(command.Python), "agent-python", "run a Python `FILE` with those four flags"},
	{string(command.Custom), "agent-command", "run `CMD` as it is, with placeholders such as {workspace}"},
}

func addAgentFlags(cmd *cobra.Command) {
	for _, m := range agentModes {
		cmd.Flags().String(m.flag, "", m.usage)
	}
	completeChoices(cmd, "agent", builtin.Names()...)
	_ = cmd.MarkFlagFilename("agent-python", "py")
}

// chosenAgent reads the one agent flag that was given.
func chosenAgent(cmd *cobra.Command) (record.Agent, error) {
	var chosen record.Agent
	for _, m := range agentModes {
		if flag := cmd.Flags().Lookup(m.flag); flag.Changed && chosen.Mode != "" {
			return chosen, fmt.Errorf("--%s and --%s both name an agent: keep one", flagOfMode(chosen.Mode), m.flag)
		} else if flag.Changed {
			chosen = record.Agent{Mode: m.mode, Name: flag.Value.String()}
		}
	}
	if chosen.Mode == "" {
		return chosen, errors.New(`name an agent: try --agent reference, or --agent-cli "YOUR COMMAND"`)
	}
	return chosen, nil
}

func flagOfMode(mode string) string {
	for _, m := range agentModes {
		if m.mode == mode {
			return m.flag
		}
	}
	return mode
}

// buildAgent also completes the agent's identity: an alias becomes the name,
// and an adapter's file is digested.
func buildAgent(id record.Agent, workDir string) (agent.Agent, record.Agent, error) {
	if id.Mode == builtin.Mode {
		a, name, err := builtin.Find(id.Name)
		id.Name = name
		return a, id, err
	}
	a, err := command.New(command.Mode(id.Mode), id.Name, workDir)
	if err != nil {
		return nil, id, fmt.Errorf("--%s: %w", flagOfMode(id.Mode), err)
	}
	if id.Mode == string(command.Python) {
		if id.Digest, err = digestAdapter(id.Name, workDir); err != nil {
			return nil, id, fmt.Errorf("--agent-python %s: %w: check the path, or write an adapter with agentbench init-adapter", id.Name, errors.Unwrap(err))
		}
	}
	return a, id, nil
}

func digestAdapter(path, workDir string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(workDir, path)
	}
	// Python also runs a folder that has a __main__.py.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	source, err := os.ReadFile(path)
	return record.Digest(source), err
}
