package task

import (
	"context"
	"encoding/json"
)

// A Desk is all that a reference solver may use: what any agent gets, less the
// seed. A solver that passes from here shows that the Instance is solvable.
type Desk struct {
	Prompt string
	// Workspace is the path of the workspace folder.
	Workspace string
	// Call makes one tool call and returns its result. A call that ended as
	// Transient, Failed, Invalid or Blocked gives a *ToolError. It does not retry.
	Call func(ctx context.Context, tool string, args Args) (json.RawMessage, error)
}
