package acp

import (
	"bytes"
	"crypto/sha256"
	"io"
	"slices"
	"sync"
)

const maxLineBytes = 16 << 20

// A lineSplitter passes on each line that is written to it, without its
// newline. Of a line past maxLineBytes, it passes on the start at once, as cut.
type lineSplitter struct {
	onLine func(line []byte, cut bool)

	mu       sync.Mutex
	line     []byte
	skipping bool
}

func (s *lineSplitter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for rest := p; len(rest) > 0; {
		part, after, ended := bytes.Cut(rest, []byte("\n"))
		s.add(part)
		if rest = after; ended {
			s.endLine()
			s.skipping = false
		}
	}
	return len(p), nil
}

func (s *lineSplitter) add(part []byte) {
	if s.skipping {
		return
	}
	room := maxLineBytes - len(s.line)
	s.line = append(s.line, part[:min(len(part), room)]...)
	if len(part) > room {
		s.onLine(s.line, true)
		s.line, s.skipping = nil, true
	}
}

func (s *lineSplitter) endLine() {
	if len(s.line) > 0 {
		s.onLine(s.line, false)
	}
	s.line = s.line[:0]
}

// flush passes on a last line that has no newline.
func (s *lineSplitter) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLine()
}

// An outbox is the agent's stdin, and takes one line in each Write. It
// remembers the latest, because a terminal sends them back, and the echo of our
// reply to the agent's request 3 would pass for its reply to our request 3.
type outbox struct {
	*io.PipeWriter

	mu     sync.Mutex
	latest [64][sha256.Size]byte
	count  int
}

func (o *outbox) Write(line []byte) (int, error) {
	o.mu.Lock()
	o.latest[o.count%len(o.latest)] = sha256.Sum256(bytes.TrimSpace(line))
	o.count++
	o.mu.Unlock()
	return o.PipeWriter.Write(line)
}

func (o *outbox) sent(line []byte) bool {
	digest := sha256.Sum256(bytes.TrimSpace(line))
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.latest[:], digest)
}

// A sharedWriter lets the agent's output and our own remarks go to one stream.
type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}
