package local

import (
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"agentbench/internal/sandbox"
)

const (
	stdin = iota
	stdout
	stderr
)

const (
	// Most commands say little, so a copy buffer starts small.
	firstBuffer, largestBuffer = 2 << 10, 64 << 10
	// drainTime bounds the wait for the end of output once no process is left.
	// A pipe stays open if it was handed to a process outside the Sandbox.
	drainTime = 3 * time.Second
)

// streams are the pipes to one command, by descriptor number. Commands never
// get a caller's own file, which they could reopen or chmod.
type streams struct {
	inner, outer [3]*os.File
	draining     sync.WaitGroup
}

func newStreams(cmd sandbox.Cmd) (*streams, error) {
	s := &streams{}
	for fd, wanted := range []bool{cmd.Stdin != nil, cmd.Stdout != nil, cmd.Stderr != nil} {
		var err error
		switch {
		case !wanted:
		case fd == stdin:
			s.inner[fd], s.outer[fd], err = os.Pipe()
		case fd == stderr && SameWriter(cmd.Stdout, cmd.Stderr):
			s.inner[fd] = s.inner[stdout] // keeps the order, and one Write at a time
		default:
			s.outer[fd], s.inner[fd], err = os.Pipe()
		}
		if err != nil {
			closeAll(s.inner[:])
			closeAll(s.outer[:])
			return nil, err
		}
	}
	return s, nil
}

// SameWriter reports whether two streams must share one pipe.
func SameWriter(a, b io.Writer) bool {
	return reflect.ValueOf(b).Comparable() && a == b
}

func (s *streams) pump(cmd sandbox.Cmd) {
	if pipe := s.outer[stdin]; pipe != nil {
		go func() {
			defer pipe.Close()
			_, _ = io.Copy(pipe, cmd.Stdin) // a process need not read it
		}()
	}
	if pipe := s.outer[stdout]; pipe != nil {
		s.draining.Go(func() { Drain(cmd.Stdout, pipe) })
	}
	if pipe := s.outer[stderr]; pipe != nil {
		s.draining.Go(func() { Drain(cmd.Stderr, pipe) })
	}
}

// finish waits for the output. It cannot wait for the input, whose reader may
// block for as long as its owner likes.
func (s *streams) finish() {
	giveUp := time.AfterFunc(drainTime, func() { closeAll(s.outer[:]) })
	s.draining.Wait()
	giveUp.Stop()
	closeAll(s.outer[:])
}

// Drain reads r to its end, even after w has failed.
func Drain(w io.Writer, r io.Reader) {
	buffer := make([]byte, firstBuffer)
	for {
		n, err := r.Read(buffer)
		if err != nil {
			return
		}
		if _, err := w.Write(buffer[:n]); err != nil {
			w = io.Discard
		}
		if n == len(buffer) && n < largestBuffer {
			buffer = make([]byte, largestBuffer)
		}
	}
}

// closeAll accepts nil and already closed files.
func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}
