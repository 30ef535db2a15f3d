package task

import (
	"context"
	"io"
	"time"

	"agentbench/internal/sandbox"
)

// An Environment is a machine that a Task brings along. All its Stages share
// one sandbox, and a verifier checks each there. It is safe for concurrent use.
type Environment interface {
	// Recipe makes its image. The harness adds the agent's layers.
	Recipe() sandbox.Recipe
	// Shape sets the Environment's own part of a sandbox: user, limits, network and boot.
	Shape(spec *sandbox.Spec)
	// Enter readies a fresh sandbox for the first Stage.
	Enter(ctx context.Context, v Venue) (Visit, error)
}

// A Venue is what the harness lends to an Environment for one attempt.
type Venue struct {
	Sandbox sandbox.Sandbox
	// Spec is what Sandbox was opened with. Further sandboxes, from Backend, keep
	// its Owner and Hidden, and the Environment closes them.
	Spec    sandbox.Spec
	Backend sandbox.Backend
	Store   Store
	// Activity says in a few words what is being done.
	Activity func(text string)
}

// A Store keeps evidence of the present Stage, by slash-separated name.
type Store interface {
	// Stream stores the head and tail of a file, once it is closed.
	Stream(name string) io.WriteCloser
	// Entry stores what Get visited, as name below folder, and makes its parents.
	// Its error is one for Get's visitor: fs.SkipDir, ErrStoreFull, or a fault in reading.
	Entry(folder, name string, e sandbox.Entry) error
}

// A Visit is one attempt's stay in an Environment. Stages count from 0.
type Visit interface {
	// Begin readies a Stage for the agent.
	Begin(ctx context.Context, stage int) (Workplace, error)
	// Check follows the agent's turn. It ends the agent's processes or keeps
	// them, stores what the agent left, runs the verifier and stores its files.
	// A missing reward is no error here: the judge finds it missing.
	Check(ctx context.Context, stage int) (goOn bool, err error)
}

// A Workplace is where and how the agent works on one Stage of an Environment.
type Workplace struct {
	// Dir is the workspace.
	Dir string
	// Env is the image's environment and the Task's, as NAME=value.
	Env []string
	// Limit is the agent's time, before the multiplier. Zero is none.
	Limit   time.Duration
	Servers []Server
	// SkillsDir, if set, holds skills for the agent.
	SkillsDir string
	// Solve, if the Task has a solution, runs it. Only the reference agent calls it.
	Solve func(ctx context.Context, stdout, stderr io.Writer) (exitCode int, err error)
}

// A Server is an MCP server that an Environment offers.
type Server struct {
	Name string
	// Transport is "stdio", with Command, Args and Env, or "http" or "sse", with URL and Headers.
	Transport    string
	Command, URL string
	Args         []string
	Env, Headers map[string]string
}
