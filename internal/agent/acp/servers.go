package acp

import (
	"maps"
	"path"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/sandbox"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

const (
	// supportDir is beside the workspace, so it is no part of the evidence, and
	// at the same depth, so the MCP relay finds its endpoint in the parent folder.
	supportDir = "acp"
	relayFile  = "mcp_server.py"
)

// supportFiles are the tools' stdio relay, which not every workspace has.
func (s *session) supportFiles() []sandbox.File {
	if s.job.ToolsURL == "" {
		return nil
	}
	relay := tools.ClientFiles(&task.Toolbox{Style: task.MCPTools})[relayFile]
	return []sandbox.File{{Path: supportDir + "/" + relayFile, Data: []byte(relay)}}
}

// mcpServers offers the task's servers. Our own tools go through the relay for
// an agent that cannot speak HTTP.
func (s *session) mcpServers(can sdk.McpCapabilities) ([]sdk.McpServer, error) {
	offered := []sdk.McpServer{}
	for _, server := range s.job.Servers() {
		if server.URL != "" && server.URL == s.job.ToolsURL && !can.Http {
			server = task.Server{Name: server.Name, Transport: "stdio", Command: "python3", Args: []string{path.Join(s.job.Paths.RunDir, supportDir, relayFile)}}
		}
		headers := pairs(server.Headers, func(name, value string) sdk.HttpHeader { return sdk.HttpHeader{Name: name, Value: value} })
		switch {
		case server.Transport == "stdio":
			env := pairs(server.Env, func(name, value string) sdk.EnvVariable { return sdk.EnvVariable{Name: name, Value: value} })
			offered = append(offered, sdk.McpServer{Stdio: &sdk.McpServerStdio{Name: server.Name, Command: server.Command, Args: append([]string{}, server.Args...), Env: env}})
		case server.Transport == "http" && can.Http:
			offered = append(offered, sdk.McpServer{Http: &sdk.McpServerHttpInline{Type: "http", Name: server.Name, Url: server.URL, Headers: headers}})
		case server.Transport == "sse" && can.Sse:
			offered = append(offered, sdk.McpServer{Sse: &sdk.McpServerSseInline{Type: "sse", Name: server.Name, Url: server.URL, Headers: headers}})
		default:
			return nil, cannotStart("it cannot use the task's MCP server %q, which speaks %s; choose another agent, or --exclude the task", server.Name, server.Transport)
		}
	}
	return offered, nil
}

// pairs is never nil, since the protocol wants a list.
func pairs[T any](table map[string]string, pair func(name, value string) T) []T {
	list := []T{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		list = append(list, pair(name, table[name]))
	}
	return list
}
