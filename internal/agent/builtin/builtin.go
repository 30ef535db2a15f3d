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

// Names lists the built-in agents, without their aliases.
func Names() []string { return []string{Idle, Reference} }

// Find returns the agent with a name or alias, and its own name, which is empty if there is none.
func Find(name string) (agent.Agent, string) {
	switch name {
	case Idle, "nop":
		return idle{}, Idle
	case Reference, "oracle":
		return reference{}, Reference
	}
	return nil, ""
}

type idle struct{}

func (idle) Run(context.Context, agent.Job, sandbox.Sandbox) (agent.Ending, error) {
	return agent.Ending{}, nil
}
