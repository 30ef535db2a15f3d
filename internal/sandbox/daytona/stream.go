package daytona

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
)

// A stream is a command's stdin and stdout. Each Write is one call to the
// toolbox, and Read follows the command's log.
type stream struct {
	*io.PipeReader
	tools   toolbox
	command string
	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	// faulted is set if Daytona failed, as opposed to the command.
	faulted atomic.Bool
}

func (t toolbox) stream(ctx context.Context, script string) (*stream, error) {
	command, err := t.begin(ctx, script)
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	s := &stream{PipeReader: reader, tools: t, command: command}
	s.ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() { writer.CloseWithError(s.follow(writer)) }()
	return s, nil
}

func (s *stream) Write(lines []byte) (int, error) {
	if err := s.tools.send(s.ctx, s.command, lines); err != nil {
		if statusOf(err) == http.StatusGone { // The command or its session has ended.
			return 0, err
		}
		return 0, s.fault(err)
	}
	return len(lines), nil
}

func (s *stream) Close() error {
	s.cancel()
	return s.PipeReader.Close()
}

func (s *stream) fault(err error) error {
	if s.ctx.Err() == nil {
		s.faulted.Store(true)
	}
	return err
}

// healthy clears Daytona of a fault that came of the command's death.
func (s *stream) healthy(ctx context.Context) bool {
	if !s.faulted.Load() {
		return true
	}
	code, err := s.tools.exitCode(ctx, s.command)
	return err == nil && code != nil && *code != 0
}
