package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

const (
	// cancelGrace is how long a cancelled agent has to end its turn.
	cancelGrace = 2 * time.Second
	// exitGrace is how long an agent has for its last words once stdin is closed.
	exitGrace = 250 * time.Millisecond
)

// A link is the connection to the agent's process. The SDK makes our requests
// and pairs them with their replies. What the agent begins is dealt with as it
// is read, since the SDK hangs up on a burst of notifications, starts a
// goroutine for every request, and cannot read the longest lines.
type link struct {
	job        agent.Job
	sb         sandbox.Sandbox
	transcript *transcript
	conn       *sdk.Connection

	stdinSource io.Reader
	stdin       *outbox
	stdout      lineSplitter
	replies     *io.PipeWriter

	// greeted is set by the agent's first message, and guarded by stdout.
	greeted bool
	// replied says that a reply has been read since the latest request.
	replied   atomic.Bool
	cancelled atomic.Bool
	// refused takes the error that makes further talk pointless.
	refused chan error

	stopWatching context.CancelFunc
	// exited is closed once ending is set: an exitError, or a fault of the sandbox.
	exited chan struct{}
	ending error
}

// An exitError is the code of an agent that exited while we waited for it.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("it exited with code %d", int(e)) }

// A reply ends a request. An error from the agent is an *sdk.RequestError.
type reply struct {
	result json.RawMessage
	err    error
}

func newLink(job agent.Job, sb sandbox.Sandbox, t *transcript) *link {
	l := &link{job: job, sb: sb, transcript: t, refused: make(chan error, 1), exited: make(chan struct{}), stopWatching: func() {}}
	stdinSource, stdin := io.Pipe()
	replySource, replies := io.Pipe()
	l.stdinSource, l.stdin, l.replies = stdinSource, &outbox{PipeWriter: stdin}, replies
	l.stdout.onLine = l.receive
	l.conn = sdk.NewConnection(nil, l.stdin, replySource)
	l.conn.SetLogger(slog.New(slog.DiscardHandler))
	return l
}

func (l *link) start(ctx context.Context, cmd sandbox.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.stdinSource, &l.stdout, l.job.Stderr
	process, err := l.sb.Start(ctx, cmd)
	if err != nil {
		return err
	}
	ctx, l.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(l.exited)
		code, err := process.Wait(ctx)
		if l.ending = err; err == nil {
			l.ending = exitError(code)
		}
	}()
	return nil
}

// request returns at once, even if the agent does not read.
func (l *link) request(method string, params any) <-chan reply {
	pending := make(chan reply, 1)
	l.replied.Store(false)
	go func() {
		// With a context that ends, the SDK would send $/cancel_request, which few agents know.
		result, err := sdk.SendRequest[json.RawMessage](l.conn, context.Background(), method, params)
		pending <- reply{result, err}
	}()
	return pending
}

// await returns the agent's reply, or why there is none. If ctx ends, that is
// its cause, and await may be called again.
func (l *link) await(ctx context.Context, pending <-chan reply) (json.RawMessage, error) {
	select {
	case r := <-pending:
		return r.result, r.err
	case err := <-l.refused:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-l.exited:
	}
	l.drain(ctx)
	if l.replied.Load() {
		select {
		case r := <-pending:
			return r.result, r.err
		case <-time.After(cancelGrace): // It was a reply to nothing that we asked.
		}
	}
	return nil, l.ending
}

// drain reads what is still in the pipes of an agent that has exited.
func (l *link) drain(ctx context.Context) {
	l.stdin.Close()
	_ = l.sb.Stop(ctx) // Run's caller stops it again, and reports a failure.
	l.stdout.flush()
}

// cancel asks the agent to end its turn.
func (l *link) cancel(sessionID string) {
	l.cancelled.Store(true)
	go func() {
		_ = l.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: sdk.SessionId(sessionID)})
	}()
}

// hangUp lets an agent finish whose last updates come after its reply.
func (l *link) hangUp(ctx context.Context) {
	l.stdin.Close()
	select {
	case <-l.exited:
		l.drain(ctx)
	case <-time.After(exitGrace):
	case <-ctx.Done():
	}
}

// close ends the link's goroutines. Stray output is still passed on.
func (l *link) close() {
	l.stopWatching()
	l.stdin.Close()
	l.replies.Close()
	l.stdout.flush()
}
