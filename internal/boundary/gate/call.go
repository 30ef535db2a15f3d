// Package gate decides live calls by a policy file, holds those that need a
// signed approval, and records each decision in a chain of signed receipts. It
// knows no transport. docs/gate.md states its rules and formats.
package gate

import "encoding/json"

// A Kind is what a Call asks of a server.
type Kind string

// The kinds.
const (
	ToolCall     Kind = "tool"
	ResourceRead Kind = "resource"
)

// A Call is a request as the agent sent it.
type Call struct {
	Kind Kind `json:"kind"`
	// Name is a tool's, and URI a resource's.
	Name string `json:"name,omitempty"`
	URI  string `json:"uri,omitempty"`
	// Arguments are the very bytes that will be forwarded, or empty.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// An Outcome says what becomes of a Call. Only an allowed one may run.
type Outcome string

// The outcomes.
const (
	Allowed Outcome = "allowed"
	Blocked Outcome = "blocked"
	Held    Outcome = "held"
)

// A Verdict is the gate's answer to a Call.
type Verdict struct {
	Outcome Outcome
	// Enforced is what Outcome would be if the gate did not only observe.
	Enforced Outcome
	// Reason is a whole message for the agent, with the HoldID if there is one.
	// It quotes no secret argument.
	Reason string
	HoldID string
	// Receipt is the digest of the decision's receipt, for Finish.
	Receipt string
}

// target is the tool or the resource that is called.
func (c Call) target() string {
	if c.Kind == ResourceRead {
		return c.URI
	}
	return c.Name
}
