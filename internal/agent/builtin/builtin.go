// Package builtin holds the agents that ship with agentbench. They are
// baselines: one shows what doing nothing earns, the other that a task can be solved.
package builtin

import (
	"context"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

// Mode is how a run's manifest marks these agents.
const Mode = "builtin"

// The agents' names.
const (
	Idle      = "idle"
	Reference = "reference"
)

// A Baseline is a built-in agent.
type Baseline struct {
	Name, Alias, Description string
	Agent                    agent.Agent
}

// Baselines lists them all.
func Baselines() []Baseline {
	return []Baseline{
		{Idle, "nop", "Does nothing, to show what that earns", idle{}},
		{Reference, "oracle", "Runs each task's own solution", reference{}},
	}
}

// Find returns the agent with a name or alias, and its own name, which is empty if there is none.
func Find(name string) (agent.Agent, string) {
	for _, b := range Baselines() {
		if name == b.Name || name == b.Alias {
			return b.Agent, b.Name
		}
	}
	return nil, ""
}

type idle struct{}

func (idle) Run(context.Context, agent.Job, sandbox.Sandbox) (agent.Ending, error) {
	return agent.Ending{}, nil
}
