// Package builtin holds the agents that ship with agentbench. They are
// baselines: one shows what doing nothing earns, the other that a task can be solved.
package builtin

import (
	"context"
	"fmt"
	"strings"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
	"agentbench/internal/text"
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

// Find returns the agent with a name or alias, and its own name.
func Find(name string) (agent.Agent, string, error) {
	switch name {
	case Idle, "nop":
		return idle{}, Idle, nil
	case Reference, "oracle":
		return reference{}, Reference, nil
	}
	if nearest, near := text.Nearest(name, append(Names(), "nop", "oracle")); near {
		return nil, "", fmt.Errorf("unknown agent %q: did you mean %q?", name, nearest)
	}
	return nil, "", fmt.Errorf("unknown agent %q: choose %s, or run a command with --agent-cli or --agent-exec", name, strings.Join(Names(), " or "))
}

type idle struct{}

func (idle) Run(context.Context, agent.Job, sandbox.Sandbox) (agent.Ending, error) {
	return agent.Ending{}, nil
}
