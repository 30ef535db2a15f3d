package cli

import (
	"context"
	"os"

	"agentbench/internal/agent/registry"
)

// openRegistry loads the agents that the environment points at. It starts the
// plugins, so call it only for a name that builtin.Find does not know.
func openRegistry(ctx context.Context) (*registry.Registry, error) {
	var config registry.Config
	for _, name := range []string{"BENCHFLOW_AGENTS_DIR", "AGENTBENCH_AGENTS_DIR"} {
		if dir := os.Getenv(name); dir != "" {
			config.Dirs = []string{dir}
		}
	}
	return registry.Open(ctx, config)
}
