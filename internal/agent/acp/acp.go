// Package acp runs an agent that speaks the Agent Client Protocol, version 1,
// on its stdio: one process, one session and one prompt for each Job.
package acp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

const (
	traceFile               = "trajectory/acp_trajectory.jsonl"
	defaultHandshakeTimeout = time.Minute
)

// Options are the run's choices for an agent.
type Options struct {
	// IdleTimeout stops an agent that says nothing and has no tool call under
	// way. Zero is none. Time in Job.Waited does not count.
	IdleTimeout time.Duration
	// HandshakeTimeout bounds each request before the prompt. Zero is a minute.
	HandshakeTimeout time.Duration
	// Effort is the reasoning effort. An agent with no such setting cannot start.
	Effort string
	// Model is chosen when Job.Model is nil. If it is empty, the agent chooses.
	Model string
	// Version is ours, for clientInfo.
	Version string
	// Pinned names the variables that the user set. The manifest's env_mapping
	// overwrites them only with what the gateway supplies.
	Pinned []string
}

type client struct {
	manifest manifest.Manifest
	Options
}

// New returns the agent that m launches. It installs nothing.
func New(m manifest.Manifest, opts Options) agent.Agent {
	opts.HandshakeTimeout = cmp.Or(opts.HandshakeTimeout, defaultHandshakeTimeout)
	return &client{manifest: m, Options: opts}
}

// A session is one start of the agent.
type session struct {
	*client
	job        agent.Job
	link       *link
	transcript *transcript
	id         string
}

// Run implements agent.Agent.
func (c *client) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	job.Stdout, job.Stderr = &sharedWriter{w: job.Stdout}, &sharedWriter{w: job.Stderr}
	s := &session{client: c, job: job, transcript: newTranscript(job.Step, job.Waited)}
	s.link = newLink(job, sb, s.transcript)
	defer s.finish()

	if err := s.launch(ctx, sb); err != nil {
		return agent.Ending{}, err
	}
	if err := s.handshake(ctx); err != nil {
		return agent.Ending{}, err
	}
	return s.turn(ctx)
}

func (s *session) finish() {
	s.link.close()
	lastMessage := s.transcript.close()
	// The evidence store keeps its own write errors.
	_, _ = io.WriteString(s.job.FinalMessage, lastMessage)
	trace := s.job.Trace(traceFile)
	defer trace.Close()
	s.transcript.writeTo(trace)
}

// cannotStart blames the agent's set-up. The text should end with a remedy.
func cannotStart(format string, args ...any) error {
	return fmt.Errorf("%w the agent: %s", sandbox.ErrCannotStart, fmt.Sprintf(format, args...))
}
