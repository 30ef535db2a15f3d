package view

import (
	"testing"

	"agentbench/internal/record"
	"agentbench/internal/task"
)

func TestACallThatWasLoggedAndReportedIsShownOnce(t *testing.T) {
	reported := func(title string) event {
		return stepEvent(record.Step{Type: "tool_call", Content: title, Metadata: map[string]any{"status": "completed", "arguments": map[string]any{"path": "a"}}})
	}
	steps := []event{reported("mcp__bench__fs_mkdir"), reported("mcp__bench__fs_mkdir"), reported("read_file"), {Kind: "thought"}}
	left := withoutEchoes(steps, []event{{Tool: "fs_mkdir", arguments: task.Args{"path": "a"}}})
	if len(left) != 3 || left[0].Tool != "mcp__bench__fs_mkdir" || left[1].Tool != "read_file" {
		t.Errorf("left %+v", left)
	}
}
