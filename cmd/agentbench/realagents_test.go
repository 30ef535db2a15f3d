package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/testenv"
)

// TestRealAgents installs the built-in agents from npm, into the user's cache.
// They run with no network, against a scripted model.
func TestRealAgents(t *testing.T) {
	if os.Getenv("AGENTBENCH_TEST_REAL_AGENTS") == "" {
		t.Skip("set AGENTBENCH_TEST_REAL_AGENTS=1 to download and run the real agents")
	}
	needs(t, "native", "python")
	testenv.Program(t, "npm")
	for _, c := range []struct{ name, agent, model string }{
		{"qwen-code", "qwen-code", "deepseek/deepseek-v4-flash"},
		{"gemini", "gemini", "gemini/gemini-2.5-pro"},
		{"opencode", "opencode", "deepseek/deepseek-v4-flash"},
		{"opencode-messages", "opencode", "anthropic/claude-haiku-4-5"},
		{"opencode-google", "opencode", "gemini/gemini-2.5-flash"},
		{"claude", "claude", "anthropic/claude-haiku-4-5"},
		{"codex", "codex", "openai/gpt-5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			recorded := passBothTasks(t, scriptedProviders(t), "--agent", c.agent, "--model", c.model)
			t.Run("replay", func(t *testing.T) {
				passBothTasks(t, nil, "--agent", c.agent, "--model", c.model, "--replay", recorded)
			})
		})
	}
	t.Run("qwen-code-cli", func(t *testing.T) {
		prefix := t.TempDir()
		if output, err := exec.Command("npm", "install", "--global", "--prefix", prefix, "--ignore-scripts", "@qwen-code/qwen-code@0.24.4").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		env := append(scriptedProviders(t), "HOME="+t.TempDir(), "PATH="+filepath.Join(prefix, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		passBothTasks(t, env, "--model", "deepseek/deepseek-v4-flash",
			"--agent-cli", "qwen --auth-type openai --approval-mode yolo --mcp-config {mcp_config} --prompt")
	})
}

// scriptedProviders returns the variables that put the scripted model in each provider's place.
func scriptedProviders(t *testing.T) []string {
	model := modeltest.Start(t, solve)
	return []string{"BENCHFLOW_PROVIDER_BASE_URL=" + model.URL + "/v1", "BENCHFLOW_PROVIDER_API_KEY=" + model.Key}
}

// passBothTasks runs a file task and an MCP task, and returns the run's folder.
func passBothTasks(t *testing.T, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "agentbench", append([]string{
		"run", "--json", "--sandbox", "native", "--network", "none", "--clean-env", "--output-dir", t.ArtifactDir(), "--retry-attempts", "0",
		"--task", "data.margin_hotspots", "--task", "mcp.file_organise", "--seed", "11", "--usage-tracking", "required",
	}, args...)...)
	var progress bytes.Buffer
	cmd.Dir, cmd.Stderr = t.TempDir(), &progress
	cmd.Env = append(append(os.Environ(), "AGENTBENCH_AGENTS_SOURCE=off"), env...)
	output, err := cmd.Output()
	var summary struct {
		Passed int
		RunDir string `json:"run_dir"`
	}
	if err != nil || json.Unmarshal(output, &summary) != nil || summary.Passed != 2 {
		t.Fatalf("agentbench %s: %d of 2 passed (%v); -artifacts keeps the run\n%s", strings.Join(args, " "), summary.Passed, err, &progress)
	}
	t.Log(&progress)
	return summary.RunDir
}
