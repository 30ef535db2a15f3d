package tools

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"agentbench/internal/task"
)

// AnswerOnce serves tools where no harness stays running. It rebuilds the state
// from the earlier calls, answers the one message on in with a line on out (or
// nothing, to a notification), and returns the whole log. The caller keeps the
// log between messages, and passes the same Toolbox and Options each time.
func AnswerOnce(ctx context.Context, box *task.Toolbox, opts Options, earlier []task.ToolCall, in io.Reader, out io.Writer) ([]task.ToolCall, error) {
	s := NewSession(box, opts)
	s.replay(earlier)
	var writeErr error
	if answer := newResponder(s).respond(ctx, in); answer != nil {
		writeErr = json.NewEncoder(out).Encode(answer)
	}
	log, _, err := s.Finish()
	return log, errors.Join(err, writeErr)
}
