package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/sandbox"
)

// solve plays a model at two tasks. It knows their method, but reads every
// fact through the agent's tools, and acts only through them.
func solve(r modeltest.Request) modeltest.Reply {
	const summary = "Done as asked."
	look, act := lookAtSales, reportMargin
	if strings.Contains(r.Text, "organise_rules.md") {
		look, act = lookAtLooseFiles, fileLooseFiles
	}
	switch {
	case len(r.Tools) == 0 || bytes.Contains(r.Body, []byte(summary)):
		return modeltest.Reply{Text: "Done."}
	case len(r.Results) == 0:
		return modeltest.Reply{Calls: look(r)}
	}
	result := writeCall(r, "agent_result.json", `{"summary": "`+summary+`", "confidence": 1}`)
	return modeltest.Reply{Calls: append(act(r, strings.Join(r.Results, "\n")), result)}
}

func lookAtSales(r modeltest.Request) []modeltest.ToolCall {
	return []modeltest.ToolCall{shellCall(r, "cat instructions.txt sales.csv")}
}

func reportMargin(r modeltest.Request, seen string) []modeltest.ToolCall {
	number := func(text string) float64 {
		value, _ := strconv.ParseFloat(text, 64)
		return value
	}
	var least float64
	for _, rule := range matches(`at least ([\d.]+) percent`, seen) {
		least = number(rule[1])
	}
	type line struct{ region, product string }
	revenue, cost := map[line]float64{}, map[line]float64{}
	for _, row := range matches(`\w+,(\w+),(\w+),(\d+),(\d+),([\d.]+),`, seen) {
		if number(row[5]) >= least {
			revenue[line{row[1], row[2]}] += number(row[3])
			cost[line{row[1], row[2]}] += number(row[4])
		}
	}
	var winner line
	var best float64
	for l := range revenue {
		if margin := 1 - cost[l]/revenue[l]; margin > best {
			winner, best = l, margin
		}
	}
	percent := math.Round(best*10000) / 100
	answer, _ := json.Marshal(map[string]any{"winner_region": winner.region, "winner_product": winner.product, "margin_percent": percent})
	brief := fmt.Sprintf("%s in the %s region has the highest margin, at %.2f%%.", winner.product, winner.region, percent)
	return []modeltest.ToolCall{writeCall(r, "answer.json", string(answer)), writeCall(r, "brief.md", brief)}
}

func lookAtLooseFiles(r modeltest.Request) []modeltest.ToolCall {
	calls := []modeltest.ToolCall{shellCall(r, "cat organise_rules.md; grep category file_* | sort")}
	// Claude Code offers an MCP tool only once it has been searched for.
	if search, offered := r.Tool("ToolSearch"); offered {
		calls = append(calls, fitted(search, map[string]string{"query": "fs_move_file"}))
	}
	return calls
}

func fileLooseFiles(r modeltest.Request, seen string) (calls []modeltest.ToolCall) {
	folders := map[string]string{}
	for _, rule := range matches(`Category (\w+) goes in (\w+/)`, seen) {
		folders[rule[1]] = rule[2]
	}
	for _, file := range matches(`(file_\d+\.\w+):.*?category\W+(\w+)`, seen) {
		calls = append(calls, mcpCall(r, "fs_move_file", map[string]any{"source": file[1], "destination": folders[file[2]]}))
	}
	return calls
}

func matches(pattern, text string) [][]string {
	return regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
}

func mcpCall(r modeltest.Request, name string, arguments map[string]any) modeltest.ToolCall {
	if tool, offered := r.Tool(name); offered {
		return modeltest.ToolCall{Namespace: tool.Namespace, Name: tool.Name, Arguments: arguments}
	}
	// Qwen Code only names the tools, and takes their calls through one of its own.
	if named := matches(`\w+__`+name, r.Text); len(named) > 0 {
		name = named[0][0]
	}
	return modeltest.ToolCall{Name: "tool_call", Arguments: map[string]any{"name": name, "arguments": arguments}}
}

func shellCall(r modeltest.Request, command string) modeltest.ToolCall {
	tool, _ := r.Tool("run_shell_command", "bash", "Bash", "exec_command")
	return fitted(tool, map[string]string{"command": command, "cmd": command, "description": "Run a command"})
}

func writeCall(r modeltest.Request, name, content string) modeltest.ToolCall {
	for _, tool := range r.Tools {
		if tool.Name == "write_file" || strings.EqualFold(tool.Name, "write") {
			file := path.Join(agent.PathsIn(sandbox.RunDir).Workspace, name)
			return fitted(tool, map[string]string{"file_path": file, "filePath": file, "content": content})
		}
	}
	return shellCall(r, fmt.Sprintf("echo '%s' > %s", content, name))
}

// fitted calls tool with those of the arguments that it takes.
func fitted(tool modeltest.Tool, arguments map[string]string) modeltest.ToolCall {
	call := modeltest.ToolCall{Name: tool.Name, Arguments: map[string]any{}}
	taken, _ := tool.Schema["properties"].(map[string]any)
	for name, value := range arguments {
		if taken[name] != nil {
			call.Arguments[name] = value
		}
	}
	return call
}
