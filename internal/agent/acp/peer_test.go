package acp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

// A peer is the agent's side of a test. Its script runs in place of a process.
type peer struct {
	t      *testing.T
	cmd    sandbox.Cmd
	stdin  *bufio.Reader
	stdout io.Writer
	// line is the last that was read, and id that of the last request.
	line, id string
	exitCode int
}

// read returns the client's next message, which is empty once it has hung up.
func (p *peer) read() (m message) {
	p.line, _ = p.stdin.ReadString('\n')
	_ = json.Unmarshal([]byte(p.line), &m)
	return m
}

// expect reads a request or notification whose line has each of parts.
func (p *peer) expect(method string, parts ...string) {
	p.t.Helper()
	m := p.read()
	if m.Method != method {
		p.t.Errorf("the client sent %q, want %s", p.line, method)
	}
	if m.ID != nil {
		p.id = string(m.ID)
	}
	contains(p.t, method, p.line, parts...)
}

func (p *peer) print(line string) { fmt.Fprintln(p.stdout, line) }

func (p *peer) reply(result string) {
	p.print(`{"jsonrpc":"2.0","id":` + p.id + `,"result":` + result + `}`)
}

func (p *peer) fail(failure string) {
	p.print(`{"jsonrpc":"2.0","id":` + p.id + `,"error":` + failure + `}`)
}

// ask makes a request, and returns the line that answers it.
func (p *peer) ask(id, method, params string) string {
	answer := make(chan string)
	go func() { p.read(); answer <- p.line }()
	p.print(`{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":` + params + `}`)
	return <-answer
}

func (p *peer) update(kind, fields string) {
	p.print(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"` + kind + `",` + fields + `}}}`)
}

func (p *peer) say(text string) {
	p.update("agent_message_chunk", `"content":{"type":"text","text":"`+text+`"}`)
}

// open answers the handshake. The settings are further fields of the session.
func (p *peer) open(settings ...string) {
	p.expect("initialize")
	p.reply(`{"protocolVersion":1}`)
	p.expect("session/new")
	p.reply(`{` + strings.Join(append(settings, `"sessionId":"s"`), ",") + `}`)
}

func (p *peer) begin() {
	p.open()
	p.expect("session/prompt")
}

func (p *peer) end() { p.reply(`{"stopReason":"end_turn"}`) }

// hang ignores the client until it hangs up.
func (p *peer) hang() { _, _ = io.Copy(io.Discard, p.stdin) }

// A scriptedSandbox runs a script. As in a real one, its output arrives after
// a delay, which only Stop waits out.
type scriptedSandbox struct {
	sandbox.Sandbox
	t       *testing.T
	script  func(*peer)
	noBash  bool
	latency time.Duration

	files   []sandbox.File
	peer    *peer
	exited  chan struct{}
	running sync.WaitGroup
}

func (s *scriptedSandbox) CopyIn(_ context.Context, files []sandbox.File) error {
	s.files = append(s.files, files...)
	return nil
}

func (s *scriptedSandbox) Start(_ context.Context, cmd sandbox.Cmd) (sandbox.Process, error) {
	if s.noBash && cmd.Args[0] == "bash" {
		return nil, sandbox.ErrCannotStart
	}
	s.peer = &peer{t: s.t, cmd: cmd, stdin: bufio.NewReader(cmd.Stdin), stdout: cmd.Stdout}
	if s.latency > 0 {
		s.peer.stdout = s
	}
	s.exited = make(chan struct{})
	s.running.Go(func() {
		defer close(s.exited)
		s.script(s.peer)
	})
	return s, nil
}

func (s *scriptedSandbox) Write(p []byte) (int, error) {
	late := slices.Clone(p)
	s.running.Go(func() {
		time.Sleep(s.latency)
		_, _ = s.peer.cmd.Stdout.Write(late)
	})
	return len(p), nil
}

func (s *scriptedSandbox) Wait(ctx context.Context) (int, error) {
	select {
	case <-s.exited:
		return s.peer.exitCode, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *scriptedSandbox) Stop(context.Context) error {
	s.running.Wait()
	return nil
}

// A trial is one Run against a script, with what it left. Use it in a synctest bubble.
type trial struct {
	manifest manifest.Manifest
	opts     Options
	job      agent.Job
	sandbox  scriptedSandbox
	deadline time.Duration

	ending                       agent.Ending
	err                          error
	took                         time.Duration
	stdout, stderr, final, trace bytes.Buffer
	traceClosed                  bool
	steps                        []agent.Step
}

func (r *trial) run(t *testing.T, script func(*peer)) *trial {
	t.Helper()
	job := r.job
	job.Paths, job.Prompt = agent.PathsIn("/run"), "Do it."
	job.Stdout, job.Stderr, job.FinalMessage = &r.stdout, &r.stderr, &r.final
	job.Step = func(step agent.Step) { r.steps = append(r.steps, step) }
	job.Trace = func(name string) io.WriteCloser {
		same(t, "the trace's name", name, "trajectory/acp_trajectory.jsonl")
		return r
	}
	if job.Waited == nil {
		job.Waited = func() time.Duration { return 0 }
	}
	ctx := t.Context()
	if r.deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.deadline)
		defer cancel()
	}
	r.sandbox.t, r.sandbox.script = t, script
	began := time.Now()
	r.ending, r.err = New(r.manifest, r.opts).Run(ctx, job, &r.sandbox)
	r.took = time.Since(began)
	r.sandbox.running.Wait()
	if !r.traceClosed {
		t.Error("the trace was not stored")
	}
	return r
}

func (r *trial) Write(p []byte) (int, error) { return r.trace.Write(p) }

func (r *trial) Close() error {
	r.traceClosed = true
	return nil
}

func (r *trial) wantEnding(t *testing.T, want agent.Ending) {
	t.Helper()
	if r.err != nil || r.ending != want {
		t.Errorf("Run = %+v, %v; want %+v", r.ending, r.err, want)
	}
}

func (r *trial) wantCannotStart(t *testing.T, parts ...string) {
	t.Helper()
	if !errors.Is(r.err, sandbox.ErrCannotStart) {
		t.Fatalf("Run = %+v, %v; want ErrCannotStart", r.ending, r.err)
	}
	contains(t, "the error", r.err.Error(), parts...)
}

// wantTrace checks the lines after the prompt's.
func (r *trial) wantTrace(t *testing.T, lines ...string) {
	t.Helper()
	same(t, "the trace", r.trace.String(), strings.Join(slices.Concat([]string{`{"type":"user_message","text":"Do it."}`}, lines, []string{""}), "\n"))
}

func (r *trial) timeline() string {
	var steps []string
	for _, step := range r.steps {
		steps = append(steps, step.Type+": "+step.Content)
	}
	return strings.Join(steps, "; ")
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.2000s\nwant %v", what, fmt.Sprint(got), want)
	}
}

func contains(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %s: %.2000s", what, part, got)
		}
	}
}

// play runs a subtest in fake time.
func play(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}
