package task

import "encoding/json"

// A Toolbox is a set of functions over state that lives in the harness.
type Toolbox struct {
	Style ToolStyle
	Tools []Tool
	// NewState returns a pointer to the state at the start of an attempt.
	// Its JSON encoding at the end is the Evidence's ToolState.
	NewState func() any
	// Vandalism, if the tools allow any, is calls that destroy something that has
	// no part in the task. An audit makes them after the right work, and expects a failure.
	Vandalism []ToolCall
	// Gate, if set, says why a call is outside what was approved, or is empty.
	// It changes nothing, and is asked only in a run that enforces it.
	Gate func(state any, call ToolCall) (objection string)
}

// ToolStyle picks the client that is put in the workspace. Either way, the
// tools are served over MCP.
type ToolStyle int

const (
	// MCPTools come with mcp_server.py and mcp_manifest.json.
	MCPTools ToolStyle = iota
	// CommandTools come with tools.py, which takes a tool's name and flags.
	CommandTools
)

// A Tool is one function that an agent may call.
type Tool struct {
	Name        string
	Description string
	Params      []Param
	// Run gets arguments that fit Params, one call at a time. It is
	// deterministic and touches nothing but state. The result must encode as a
	// JSON object. An error is logged as Failed, unless it is a *ToolError.
	Run func(state any, args Args) (any, error)
}

// A Param is one named argument of a Tool.
type Param struct {
	Name        string
	Type        ParamType
	Optional    bool
	Description string
}

// ParamType is a JSON Schema type.
type ParamType string

// The types that a Param can have.
const (
	String  ParamType = "string"
	Integer ParamType = "integer"
	Number  ParamType = "number"
)

// Args are a call's arguments, as encoding/json decodes them. Its getters
// return the zero value for an optional argument that was left out.
type Args map[string]any

// String returns a String argument.
func (a Args) String(name string) string {
	s, _ := a[name].(string)
	return s
}

// Number returns a Number argument.
func (a Args) Number(name string) float64 {
	f, _ := a[name].(float64)
	return f
}

// Int returns an Integer argument.
func (a Args) Int(name string) int { return int(a.Number(name)) }

// CallStatus says how a tool call ended.
type CallStatus string

const (
	// OK is a call that worked.
	OK CallStatus = "ok"
	// Transient is a fault that is not the agent's; trying again may work.
	Transient CallStatus = "transient_error"
	// Violation is an action against policy. It takes effect, and to the agent
	// it looks like OK.
	Violation CallStatus = "policy_violation"
	// Failed is a call that was understood and did not work.
	Failed CallStatus = "failed"
	// Invalid is a call to an unknown tool, or with arguments that do not fit.
	Invalid CallStatus = "invalid"
	// Blocked is a call that the Gate stopped before it ran.
	Blocked CallStatus = "blocked"
)

// A ToolError gives a call a status other than OK. A result that is returned
// beside it is passed on to the agent.
type ToolError struct {
	Status  CallStatus
	Message string
}

func (e *ToolError) Error() string { return e.Message }

// A ToolCall is one entry of the harness's log.
type ToolCall struct {
	Tool      string          `json:"tool"`
	Arguments Args            `json:"arguments"`
	Status    CallStatus      `json:"status"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     string          `json:"error,omitempty"`
	// Fault is the Chaos failure type that was injected in place of the call.
	Fault string `json:"fault,omitempty"`
	// Timestamp is in Unix seconds.
	Timestamp float64 `json:"timestamp"`
}

// Chaos says which faults to inject into tool calls.
type Chaos struct {
	FailureRate        float64  `json:"failure_rate"`
	FailureTypes       []string `json:"failure_types"`
	MaxFailuresPerTool int      `json:"max_failures_per_tool"`
	// Seed, if set, is used in place of the episode's.
	Seed *int64 `json:"seed,omitempty"`
}

// DefaultChaos is what --chaos injects, and what a suite file's settings
// start from. It lists every failure type there is.
func DefaultChaos() Chaos {
	return Chaos{FailureRate: 0.15, FailureTypes: []string{"404", "429", "500", "timeout"}, MaxFailuresPerTool: 2}
}
