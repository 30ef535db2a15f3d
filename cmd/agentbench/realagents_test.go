package main

import (
	"bytes"
	"encoding/hex"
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
func scriptedProviders(t *testing.T) []string { return providerOf(modeltest.Start(t, solve)) }

func providerOf(model *modeltest.Server) []string {
	return []string{"BENCHFLOW_PROVIDER_BASE_URL=" + model.URL + "/v1", "BENCHFLOW_PROVIDER_API_KEY=" + model.Key}
}

// passBothTasks runs a file task and an MCP task, and returns the run's folder.
func passBothTasks(t *testing.T, env []string, args ...string) string {
	t.Helper()
	return passAll(t, 2, env, append([]string{"--sandbox", "native", "--task", "data.margin_hotspots", "--task", "mcp.file_organise", "--seed", "11"}, args...)...)
}

func passAll(t *testing.T, episodes int, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "agentbench", append([]string{
		"run", "--json", "--network", "none", "--clean-env", "--output-dir", t.ArtifactDir(), "--retry-attempts", "0", "--usage-tracking", "required",
	}, args...)...)
	var progress bytes.Buffer
	cmd.Dir, cmd.Stderr = t.TempDir(), &progress
	cmd.Env = append(append(os.Environ(), "AGENTBENCH_AGENTS_SOURCE=off"), env...)
	output, err := cmd.Output()
	var summary struct {
		Passed int
		RunDir string `json:"run_dir"`
	}
	if err != nil || json.Unmarshal(output, &summary) != nil || summary.Passed != episodes {
		t.Fatalf("agentbench %s: %d of %d passed (%v); -artifacts keeps the run\n%s", strings.Join(args, " "), summary.Passed, episodes, err, &progress)
	}
	t.Log(&progress)
	return summary.RunDir
}

// TestDockerRealAgent installs one into an example's image, and runs it with no network.
func TestDockerRealAgent(t *testing.T) {
	testenv.Docker(t)
	task, err := filepath.Abs("../../examples/tasks/unpaid-invoices")
	if err != nil {
		t.Fatal(err)
	}
	solution, err := os.ReadFile(filepath.Join(task, "solution", "solve.sh"))
	if err != nil {
		t.Fatal(err)
	}
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if len(r.Tools) == 0 || len(r.Results) > 0 {
			return modeltest.Reply{Text: "Done."}
		}
		return modeltest.Reply{Calls: []modeltest.ToolCall{shellCall(r, "echo "+hex.EncodeToString(solution)+" | python3 -c 'print(bytes.fromhex(input()).decode())' >solve.sh; bash solve.sh")}}
	})
	passAll(t, 1, providerOf(model), "--tasks-dir", task, "--sandbox", "docker", "--agent", "gemini", "--model", "gemini/gemini-2.5-pro")
}
