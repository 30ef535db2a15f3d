package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// HarborPython runs the Python that has the real Harbor, and fails the test if that fails.
// It skips the test unless AGENTBENCH_TEST_HARBOR names the harbor command.
func HarborPython(t testing.TB, args ...string) {
	t.Helper()
	harbor := os.Getenv("AGENTBENCH_TEST_HARBOR")
	if harbor == "" {
		t.Skip("set AGENTBENCH_TEST_HARBOR to the harbor command of a Python environment")
	}
	python := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(Program(t, harbor)), "python3"), args...)
	// LiteLLM, which Harbor imports, would otherwise fetch its price list.
	python.Env = []string{"HOME=" + t.TempDir(), "HARBOR_TELEMETRY=0", "LITELLM_LOCAL_MODEL_COST_MAP=True"}
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("Harbor: %v\n%s", err, output)
	}
}
