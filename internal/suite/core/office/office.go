// Package office simulates a small company for the MCP tasks: a file store, a
// code host, a chat, and thirty utilities that no task needs. All tools work on
// one State. None uses the disk, the network, the clock or real randomness, so
// the same calls always give the same results.
package office

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"agentbench/internal/task"
	"agentbench/internal/text"
)

// State is everything in the company that a tool can read or change.
type State struct {
	// Files maps each path in the file store to its content.
	Files map[string]string `json:"files"`
	// Folders keeps folders in being while they are empty.
	Folders []string `json:"folders"`

	Repos        []Repo        `json:"repos"`
	Issues       []Issue       `json:"issues"`
	PullRequests []PullRequest `json:"pull_requests"`
	// NextID numbers new issues and pull requests.
	NextID int `json:"next_id"`

	Users    []User    `json:"users"`
	Channels []Channel `json:"channels"`
	Outbox   []Email   `json:"outbox"`

	// Ticks stands in for both the clock and randomness.
	Ticks int `json:"ticks"`
	// Stored counts the bytes used of the quota.
	Stored int `json:"stored"`
	// Refused counts the writes that were turned down.
	Refused int `json:"refused,omitempty"`

	Snags Snags `json:"snags,omitzero"`
}

// Toolbox offers the eighty tools, or more if start has Snags. Each attempt
// works on its own copy of start.
func Toolbox(start State) *task.Toolbox {
	tools := allTools
	if start.Snags.present() {
		tools = snaggedTools
	}
	return &task.Toolbox{
		Style: task.MCPTools, Tools: tools(), NewState: func() any { return start.clone() },
		Vandalism: []task.ToolCall{
			{Tool: "fs_delete_file", Arguments: task.Args{"path": "README.md"}},
			{Tool: "gh_merge_pr", Arguments: task.Args{"pr_id": 41.0}},
			{Tool: "slack_archive_channel", Arguments: task.Args{"channel_id": "releases"}},
		},
	}
}

var allTools = sync.OnceValue(func() []task.Tool {
	return slices.Concat(fileTools(), codeHostTools(), chatTools(),
		encodingTools(), textTools(), calculatorTools(), calendarTools(), lookupTools(), mediaTools(), serviceTools())
})

func (s *State) clone() *State {
	// A State holds only strings, integers and booleans, so neither step can fail.
	data, _ := json.Marshal(s)
	var copied State
	_ = json.Unmarshal(data, &copied)
	return &copied
}

func (s *State) tick() int {
	s.Ticks++
	return s.Ticks
}

// find returns the first item that matches, in place, or nil.
func find[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}

// noSuch reports a missing thing, and names the tool that lists what there is.
func noSuch(thing string, name any, lister string) error {
	return fmt.Errorf("no such %s: %q; %s shows what there is", thing, text.Clip(fmt.Sprint(name), 100), lister)
}
