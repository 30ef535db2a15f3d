package daytonatest

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"
)

const (
	stdoutPrefix = "\x01\x01\x01"
	stderrPrefix = "\x02\x02\x02"
)

type session struct{ commands map[string]*command }

// A command runs in a session. Its code is set when its log has ended.
type command struct {
	id, script string
	echo       bool
	stdin      *io.PipeWriter
	log        journal
	code       int

	mu        sync.Mutex
	followers []*websocket.Conn
}

func (s *Server) createSession(w http.ResponseWriter, r *http.Request, m *machine) {
	var request struct {
		ID string `json:"sessionId"`
	}
	if !decode(w, r, &request, "sessionId") {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.sessions[request.ID] != nil {
		refuse(w, http.StatusConflict, "session already exists")
		return
	}
	m.sessions[request.ID] = &session{commands: map[string]*command{}}
	w.WriteHeader(http.StatusCreated)
}

func (s *Server) startCommand(w http.ResponseWriter, r *http.Request, m *machine) {
	var request struct {
		Command           string `json:"command"`
		RunAsync          bool   `json:"runAsync"`
		SuppressInputEcho bool   `json:"suppressInputEcho"`
	}
	if !decode(w, r, &request, "command") {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	in := m.sessions[r.PathValue("session")]
	switch {
	case in == nil:
		refuse(w, http.StatusNotFound, "session not found")
	case !request.RunAsync:
		refuse(w, http.StatusNotImplemented, "the fake runs only asynchronous commands")
	default:
		c := &command{id: rand.Text(), script: request.Command, echo: !request.SuppressInputEcho}
		var stdin *io.PipeReader
		stdin, c.stdin = io.Pipe()
		in.commands[c.id] = c
		s.work.Go(func() { c.run(m, stdin) })
		answer(w, http.StatusAccepted, object{"cmdId": c.id})
	}
}

func (c *command) run(m *machine, stdin *io.PipeReader) {
	stdout, stderr := &labeller{log: &c.log, prefix: stdoutPrefix}, &labeller{log: &c.log, prefix: stderrPrefix}
	code, err := m.runToEnd(m.ctx, c.script, stdin, stdout, stderr)
	if c.code = code; err != nil {
		c.code = -1
	}
	stdin.Close()
	c.log.end()
}

// A labeller logs whole lines only, each after its stream's prefix and without
// NUL, as the shell loop in Daytona's toolbox does.
type labeller struct {
	log     *journal
	prefix  string
	partial []byte
}

func (l *labeller) Write(p []byte) (int, error) {
	for line := range bytes.Lines(bytes.ReplaceAll(p, []byte{0}, nil)) {
		if l.partial = append(l.partial, line...); bytes.HasSuffix(line, []byte("\n")) {
			_, _ = l.log.Write(slices.Concat([]byte(l.prefix), l.partial)) // A journal takes everything.
			l.partial = l.partial[:0]
		}
	}
	return len(p), nil
}

func (s *Server) withCommand(serve func(http.ResponseWriter, *http.Request, *command)) toolboxHandler {
	return func(w http.ResponseWriter, r *http.Request, m *machine) {
		var c *command
		s.mu.Lock()
		if in := m.sessions[r.PathValue("session")]; in != nil {
			c = in.commands[r.PathValue("command")]
		}
		s.mu.Unlock()
		if c == nil {
			refuse(w, http.StatusNotFound, "command not found")
			return
		}
		serve(w, r, c)
	}
}

func describeCommand(w http.ResponseWriter, _ *http.Request, c *command) {
	description := object{"id": c.id, "command": c.script}
	if _, ended, _ := c.log.from(0); ended {
		description["exitCode"] = c.code
	}
	answer(w, http.StatusOK, description)
}

func sendInput(w http.ResponseWriter, r *http.Request, c *command) {
	var request struct {
		Data string `json:"data"`
	}
	if !decode(w, r, &request, "data") {
		return
	}
	line := strings.TrimSuffix(request.Data, "\n") + "\n"
	if _, err := io.WriteString(c.stdin, line); err != nil {
		answer(w, http.StatusGone, object{"statusCode": http.StatusGone, "code": "COMMAND_ALREADY_COMPLETED", "message": "command has already completed"})
		return
	}
	if c.echo {
		_, _ = io.WriteString(&c.log, stdoutPrefix+line) // A journal takes everything.
	}
	w.WriteHeader(http.StatusNoContent)
}
