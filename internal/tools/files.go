package tools

import (
	_ "embed" // for the Python clients
	"encoding/json"
	"strings"

	"agentbench/internal/task"
)

// EndpointFile holds an Endpoint. The clients look for it in the workspace's
// parent folder, then in $AGENTBENCH_RUN_DIR, then in /agentbench_run.
const EndpointFile = "tools_endpoint.json"

// An Endpoint tells the workspace's clients where to send messages. Set one field.
type Endpoint struct {
	// URL is the full address of the MCP endpoint, on plain HTTP.
	URL string `json:"url,omitempty"`
	// Command is run once for each message, and does what AnswerOnce does.
	Command []string `json:"command,omitempty"`
}

var (
	//go:embed python/transport.py
	transportSource string
	//go:embed python/mcp_server.py
	mcpServerSource string
	//go:embed python/tools.py
	commandSource string
)

// ClientFiles returns the workspace files through which an agent reaches the
// tools. They hold nothing of one attempt.
func ClientFiles(box *task.Toolbox) task.Files {
	if box.Style == task.CommandTools {
		return task.Files{"tools.py": standalone(commandSource)}
	}
	listed, _ := json.MarshalIndent(manifestOf(box), "", "  ") // Strings always encode.
	return task.Files{"mcp_server.py": standalone(mcpServerSource), "mcp_manifest.json": string(listed) + "\n"}
}

// standalone puts the transport's code in place of a script's import of it, so
// that the workspace gains no module and no byte-code cache.
func standalone(script string) string {
	_, transport, _ := strings.Cut(transportSource, "from __future__ import annotations")
	before, importLine, _ := strings.Cut(script, "from transport import ")
	_, after, _ := strings.Cut(importLine, "\n")
	return before + strings.TrimLeft(transport, "\r\n") + after
}
