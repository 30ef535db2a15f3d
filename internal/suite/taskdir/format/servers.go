package format

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/document"
	"agentbench/internal/task"
)

// servers lets a later one replace an earlier one of its name, as Harbor does.
func servers(parent table) (all []task.Server) {
	index := map[string]int{}
	for _, t := range parent.tables("mcp_servers", "name", "transport", "url", "headers", "command", "args", "env", "cwd", "tools", "include_tags", "exclude_tags") {
		s := server(t)
		if i, repeated := index[s.Name]; repeated {
			all[i] = s
		} else {
			index[s.Name], all = len(all), append(all, s)
		}
	}
	return all
}

func server(t table) task.Server {
	t.require("name")
	t.refuse("cwd", "a folder for an MCP server to start in", "let its command change there")
	for _, key := range []string{"tools", "include_tags", "exclude_tags"} {
		t.refuse(key, "a filter on an MCP server's tools", "let the server offer only those")
	}
	transport := cmp.Or(t.choice("transport", "sse", "stdio", "streamable-http", "http"), "sse")
	s := task.Server{Name: t.label("name"), Transport: strings.TrimPrefix(transport, "streamable-")}
	if transport == "stdio" {
		t.require("command")
		t.refuse("headers", "headers for a stdio server", "use env")
		s.Command, s.Args, s.Env = t.text("command"), t.texts("args"), t.variables("env")
		return s
	}
	t.require("url")
	t.refuse("env", "variables for a server that is reached by URL", "use headers")
	s.URL, s.Headers = t.label("url"), t.variables("headers")
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if strings.ContainsAny(s.Headers[name], "\r\n") {
			t.fail("headers", "has a line break in %s; remove it", document.Quote(name))
		}
	}
	return s
}
