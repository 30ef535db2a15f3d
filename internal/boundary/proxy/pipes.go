package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

type pipeServer struct {
	mailbox
	stdin io.WriteCloser
}

// OverPipes talks to a server on its standard streams. The caller ends its process.
func OverPipes(stdin io.WriteCloser, stdout io.Reader) Server {
	s := &pipeServer{stdin: stdin, mailbox: newMailbox()}
	go s.read(bufio.NewReader(stdout))
	return s
}

func (s *pipeServer) read(stdout *bufio.Reader) {
	// A server that is left unread could not finish.
	defer func() { _, _ = io.Copy(io.Discard, stdout) }()
	for {
		line, err := readLine(stdout)
		if errors.Is(err, io.EOF) {
			err = ErrServerGone
		}
		if err != nil {
			// Nothing says which request an overlong line answers, so all of them fail.
			s.end(err)
			return
		}
		if len(bytes.TrimSpace(line)) > 0 {
			s.deliver(event{message: parse(line)})
		}
	}
}

func (s *pipeServer) send(m *message) {
	if writeLine(s.stdin, m.line) != nil {
		// Whoever sends may be the one who receives.
		go s.deliver(failureOf(m, ErrServerGone))
	}
}

func (s *pipeServer) Close() error {
	s.end(ErrServerGone)
	return s.stdin.Close()
}
