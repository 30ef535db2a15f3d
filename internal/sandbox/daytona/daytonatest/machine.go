package daytonatest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
)

// A machine is what Daytona calls a sandbox. The Server's lock guards it.
type machine struct {
	Creation
	id      string
	build   *build
	ctx     context.Context // ends with the machine
	destroy context.CancelFunc

	// state is what clients are told. It trails outcome by a poll for each step.
	state, outcome, reason string
	deleted                bool
	box                    sandbox.Sandbox
	sessions               map[string]*session
}

func (m *machine) advance() {
	switch {
	case m.state == "pending_build":
		m.state = "building_snapshot"
	case m.state == "building_snapshot" && m.outcome == "started":
		m.state = "creating"
	case m.state == "building_snapshot" || m.state == "creating":
		m.state = cmp.Or(m.outcome, m.state)
	}
}

func (m *machine) hasLabels(labels map[string]string) bool {
	for name, want := range labels {
		if got, has := m.Labels[name]; !has || got != want {
			return false
		}
	}
	return true
}

// run is the life of m.
func (s *Server) run(m *machine) {
	box, outcome, err := s.boot(m)
	s.mu.Lock()
	m.box, m.outcome = box, outcome
	if err != nil {
		m.reason, _, _ = strings.Cut(err.Error(), "\n")
	}
	s.mu.Unlock()

	<-m.ctx.Done()
	if err == nil {
		if err := box.Close(context.WithoutCancel(m.ctx)); err != nil && !errors.Is(err, sandbox.ErrWrecked) {
			s.t.Errorf("the fake could not remove a sandbox: %v", err)
		}
	}
	s.mu.Lock()
	m.state, m.sessions = "destroyed", nil
	s.mu.Unlock()
}

func (s *Server) boot(m *machine) (box sandbox.Sandbox, outcome string, err error) {
	select {
	case <-m.build.done:
	case <-m.ctx.Done():
		return nil, "error", m.ctx.Err()
	}
	if m.build.err != nil {
		return nil, "build_failed", m.build.err
	}
	spec := sandbox.Spec{Owner: "daytonatest", Image: m.build.image}
	if m.NetworkBlockAll {
		spec.Network = sandbox.NoNetwork
	}
	if box, err = s.backend.Open(m.ctx, spec); err != nil {
		if m.ctx.Err() == nil {
			s.t.Errorf("the fake could not open a sandbox: %v", err)
		}
		return nil, "error", err
	}
	return box, "started", nil
}

// shell runs script as the toolbox would: as the image's user, and in its
// working folder or else at home.
func (m *machine) shell(script string) sandbox.Cmd {
	layout := m.box.Layout()
	env := append(slices.Clone(layout.Env), "DAYTONA_SANDBOX_ID="+m.id, "DAYTONA_SANDBOX_USER="+m.User)
	for name, value := range m.Env {
		env = append(env, name+"="+value)
	}
	dir := path.Join("/", layout.WorkDir)
	if dir == "/" {
		script = "cd 2>/dev/null\n" + script
	}
	return sandbox.Cmd{Args: []string{"/bin/sh", "-c", script}, Dir: dir, Env: env}
}

// runToEnd returns when script has ended and its output is written.
func (m *machine) runToEnd(ctx context.Context, script string, stdin io.Reader, stdout, stderr io.Writer) (code int, err error) {
	// Wait may return before the last output, so each stream ends in a mark.
	cmd := m.shell(fmt.Sprintf("(%s\n); code=$?; printf '%[2]s'; printf '%[2]s' >&2; exit $code", script, `\004`))
	out, errs := newMarked(stdout), newMarked(stderr)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, out, errs
	process, err := m.box.Start(ctx, cmd)
	if err != nil {
		return 0, err
	}
	const signalled = 128
	if code, err = process.Wait(ctx); err != nil || code > signalled {
		return code, err
	}
	for _, stream := range []*marked{out, errs} {
		select {
		case <-stream.ended:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	return code, nil
}

// A marked passes a stream on, and reports the byte 4 that ends it.
type marked struct {
	to    io.Writer
	ended chan struct{}
}

func newMarked(to io.Writer) *marked { return &marked{to, make(chan struct{}, 1)} }

func (m *marked) Write(p []byte) (int, error) {
	text, isLast := bytes.CutSuffix(p, []byte{4})
	_, err := m.to.Write(text)
	if isLast && len(m.ended) == 0 {
		m.ended <- struct{}{}
	}
	return len(p), err
}
