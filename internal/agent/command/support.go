package command

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"sync"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// These sit in the staging folder beside the workspace, so they are no part of the evidence.
const (
	mcpConfigFile = "mcp_config.json"
	PythonDir     = "python"
)

//go:embed python/agentbench/*.py
var pythonHelpers embed.FS

// AdapterStub is a small working adapter for a user to start from.
//
//go:embed python/adapter_stub.py
var AdapterStub string

// PythonHelpers returns the agentbench package, as files below PythonDir.
func PythonHelpers() []sandbox.File { return slices.Clone(readPythonHelpers()) }

var readPythonHelpers = sync.OnceValue(func() (files []sandbox.File) {
	names, _ := fs.Glob(pythonHelpers, PythonDir+"/agentbench/*")
	for _, name := range names {
		data, _ := pythonHelpers.ReadFile(name)
		files = append(files, sandbox.File{Path: name, Data: data})
	}
	return files
})

// supportFiles are the Python helpers and the MCP configuration.
func supportFiles(job agent.Job) []sandbox.File {
	servers := map[string]any{}
	for _, server := range job.Servers() {
		servers[server.Name] = mcpEntry(server)
	}
	config, _ := jsonfmt.Indented(map[string]any{"mcpServers": servers})
	return append(PythonHelpers(), sandbox.File{Path: mcpConfigFile, Data: config})
}

func mcpEntry(server task.Server) map[string]any {
	entry := map[string]any{"type": server.Transport}
	switch server.Transport {
	case "stdio":
		entry["command"], entry["args"] = server.Command, append([]string{}, server.Args...)
	case "http":
		// Qwen Code takes a bare url for the older SSE transport, and wants httpUrl.
		entry["url"], entry["httpUrl"] = server.URL, server.URL
	default:
		entry["url"] = server.URL
	}
	if len(server.Env) > 0 {
		entry["env"] = server.Env
	}
	if len(server.Headers) > 0 {
		entry["headers"] = server.Headers
	}
	return entry
}

// supportEnviron puts our helpers before an installed 0.2.9.
func supportEnviron(job agent.Job) agent.Environ {
	env := job.Environ()
	modules := job.Paths.JoinList(path.Join(job.Paths.RunDir, PythonDir), env.Get("PYTHONPATH"))
	// What an adapter printed must not be lost when it is stopped at the deadline.
	return env.With("PYTHONPATH="+modules, "PYTHONUNBUFFERED=1")
}
