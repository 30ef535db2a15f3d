package episode

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/task"
	"agentbench/internal/text"
	"agentbench/internal/tools"
)

// A Brief is everything that an agent is given. It holds no path of the day.
type Brief struct {
	// Card is task.json.
	Card      []byte
	Prompt    string
	Workspace task.Files

	budget budget
}

// A budget is a task's own, with the run's time-out multiplier applied.
type budget struct {
	seconds                float64
	toolCalls, fileChanges *int
}

// deadline is where efficiency reaches 0, so waiting longer could earn nothing.
func (b budget) deadline() time.Duration {
	const longest = 365 * 24 * 60 * 60 // seconds; a Duration overflows not far beyond
	return time.Duration(min(2*b.seconds, longest) * float64(time.Second))
}

type card struct {
	ID           string      `json:"id"`
	Title        string      `json:"title"`
	Family       string      `json:"family"`
	Scenario     string      `json:"scenario"`
	Difficulty   string      `json:"difficulty"`
	Description  string      `json:"description"`
	Seed         int64       `json:"seed"`
	Tags         []string    `json:"tags"`
	Deliverables []string    `json:"deliverables"`
	Rules        []string    `json:"rules"`
	Budget       task.Budget `json:"budget"`
	MCPTransport string      `json:"mcp_transport,omitempty"`
	MCPCommand   string      `json:"mcp_command,omitempty"`
	TotalTools   int         `json:"total_tools,omitempty"`
}

// NewBrief renders an Instance for the agent.
func NewBrief(info task.Info, seed int64, in *task.Instance, timeoutMultiplier float64) (Brief, error) {
	stage := in.Stages[0]
	b := Brief{Workspace: task.Files{}, budget: budget{
		seconds:   float64(info.Budget.MaxRuntimeSeconds) * timeoutMultiplier,
		toolCalls: info.Budget.MaxToolCalls, fileChanges: info.Budget.MaxFileChanges,
	}}
	c := card{
		ID: info.ID, Title: info.Title, Family: info.Family, Scenario: info.Scenario, Difficulty: info.Difficulty,
		Description: info.Description, Seed: seed, Tags: info.Tags, Budget: info.Budget,
		Rules:        slices.Concat(stage.Rules, commonRules(b.budget)),
		Deliverables: slices.Concat(stage.Deliverables, []string{task.ResultFile}),
	}
	c.Budget.MaxRuntimeSeconds = int(math.Ceil(b.budget.seconds))
	maps.Copy(b.Workspace, stage.Files)
	if in.Tools != nil {
		maps.Copy(b.Workspace, tools.ClientFiles(in.Tools))
		if in.Tools.Style == task.MCPTools {
			c.MCPTransport, c.MCPCommand, c.TotalTools = "stdio", "python mcp_server.py", len(in.Tools.Tools)
		}
	}
	b.Prompt = fmt.Sprintf("# %s\n\n%s\n\n## Instructions\n\n- %s\n\n## Deliverables\n\n- %s\n",
		c.Title, stage.Overview, strings.Join(c.Rules, "\n- "), strings.Join(c.Deliverables, "\n- "))
	var err error
	b.Card, err = jsonfmt.Indented(c)
	return b, err
}

// commonRules state what the harness itself scores.
func commonRules(b budget) []string {
	limits := fmt.Sprintf("%s seconds", seconds(b.seconds))
	if b.toolCalls != nil {
		limits += " and " + text.Count(*b.toolCalls, "tool call")
	}
	if b.fileChanges != nil {
		limits += " and " + text.Count(*b.fileChanges, "changed file") + ", counting " + task.ResultFile
	}
	return []string{
		"File names are relative to the workspace folder.",
		"Last, write " + task.ResultFile + ": a JSON object with `summary`, one sentence, and `confidence`, the chance from 0 to 1 that your work is right.",
		fmt.Sprintf("The budget is %s. Going over it lowers your score, and you are stopped after %s seconds.", limits, seconds(2*b.seconds)),
	}
}

func seconds(s float64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", s), "0"), ".")
}

// Files lays the Brief out as a staging folder.
func (b Brief) Files() []sandbox.File {
	files := []sandbox.File{
		{Path: agent.TaskFile, Data: b.Card},
		{Path: agent.PromptFile, Data: []byte(b.Prompt)},
		{Path: agent.WorkspaceDir, Mode: fs.ModeDir | 0o755},
	}
	return append(files, filesBelow(agent.WorkspaceDir, b.Workspace)...)
}

func filesBelow(dir string, contents task.Files) []sandbox.File {
	var files []sandbox.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, sandbox.File{Path: path.Join(dir, name), Data: []byte(contents[name])})
	}
	return files
}

// withoutPublic drops the secrets that the task itself shows to everyone.
func (b Brief) withoutPublic(secrets record.Secrets) record.Secrets {
	secrets = secrets.NotIn(b.Prompt)
	for name, content := range b.Workspace {
		secrets = secrets.NotIn(name).NotIn(content)
	}
	return secrets
}
