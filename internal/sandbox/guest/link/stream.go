package link

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

const (
	// window is how many bytes of a Stream may be sent and not yet read.
	window     = 512 << 10
	creditStep = window / 4
)

// A Stream carries bytes both ways. It has the methods of a net.Conn, less the addresses.
type Stream struct {
	session *Session
	id      uint32
	changed sync.Cond

	unread     bytes.Buffer
	uncredited int // read, but not yet reported
	credit     int // how much more may be written

	ended, closed         bool
	peerEnded, peerClosed bool

	readLimit, writeLimit deadline
}

// ID names the Stream for Session.Find. It is never 0.
func (s *Stream) ID() int64 { return int64(s.id) }

func (s *Stream) deliver(f frame) error {
	switch f.kind {
	case frameData:
		if s.peerEnded || s.unread.Len()+s.uncredited+len(f.payload) > window {
			return fmt.Errorf("%w: stream %d got more than it allowed", ErrProtocol, s.id)
		}
		s.unread.Write(f.payload)
	case frameCredit:
		if s.credit += creditStep; s.credit > window {
			return fmt.Errorf("%w: stream %d got credit for what it never sent", ErrProtocol, s.id)
		}
	case frameEnd:
		s.peerEnded = true
	default:
		s.peerEnded, s.peerClosed = true, true
		delete(s.session.streams, s.id)
	}
	s.changed.Broadcast()
	return nil
}

// Read gives all that arrived before it reports any end at the other side.
func (s *Stream) Read(p []byte) (int, error) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	for ; ; s.changed.Wait() {
		switch {
		case s.closed:
			return 0, fs.ErrClosed
		case s.readLimit.hasPassed():
			return 0, os.ErrDeadlineExceeded
		case s.unread.Len() > 0:
			return s.take(p), nil
		case s.peerEnded:
			return 0, io.EOF
		case s.session.err != nil:
			return 0, s.session.err
		}
	}
}

func (s *Stream) take(p []byte) int {
	n, _ := s.unread.Read(p) // it is not empty
	for s.uncredited += n; s.uncredited >= creditStep && !s.peerEnded; s.uncredited -= creditStep {
		s.session.queue(frame{kind: frameCredit, stream: s.id})
	}
	return n
}

// Write fails with io.ErrClosedPipe once the other side has closed the Stream.
func (s *Stream) Write(p []byte) (written int, err error) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	for written < len(p) {
		switch {
		case s.closed || s.ended:
			return written, fs.ErrClosed
		case s.peerClosed:
			return written, io.ErrClosedPipe
		case s.session.err != nil:
			return written, s.session.err
		case s.writeLimit.hasPassed():
			return written, os.ErrDeadlineExceeded
		case s.credit == 0 || len(s.session.backlog) >= maxBacklog:
			s.session.queued.Signal() // opening a Stream does not
			s.changed.Wait()
			continue
		}
		n := min(len(p)-written, s.credit, maxPayload)
		s.session.queue(frame{frameData, s.id, p[written : written+n]})
		s.credit -= n
		written += n
	}
	return written, nil
}

// CloseWrite gives the other side EOF, and lets reading go on.
func (s *Stream) CloseWrite() error {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	if !s.ended && !s.closed && !s.peerClosed {
		s.session.queue(frame{kind: frameEnd, stream: s.id})
	}
	s.ended = true
	s.changed.Broadcast()
	return nil
}

// Close ends any Read or Write that waits. What was written still arrives.
func (s *Stream) Close() error {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	if !s.closed && !s.peerClosed {
		s.session.queue(frame{kind: frameClose, stream: s.id})
		delete(s.session.streams, s.id)
	}
	s.closed, s.unread = true, bytes.Buffer{}
	s.readLimit.clear()
	s.writeLimit.clear()
	s.changed.Broadcast()
	return nil
}

// SetDeadline sets both deadlines.
func (s *Stream) SetDeadline(t time.Time) error {
	s.set(&s.readLimit, t)
	return s.SetWriteDeadline(t)
}

// SetReadDeadline also applies to a Read that is waiting.
func (s *Stream) SetReadDeadline(t time.Time) error {
	s.set(&s.readLimit, t)
	return nil
}

// SetWriteDeadline also applies to a Write that is waiting.
func (s *Stream) SetWriteDeadline(t time.Time) error {
	s.set(&s.writeLimit, t)
	return nil
}

func (s *Stream) set(d *deadline, t time.Time) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	d.clear()
	if t.IsZero() || s.closed {
		return
	}
	d.at, d.alarm = t, time.AfterFunc(time.Until(t), func() {
		s.session.mu.Lock()
		defer s.session.mu.Unlock()
		s.changed.Broadcast()
	})
}

type deadline struct {
	at    time.Time
	alarm *time.Timer // nil if there is no deadline
}

func (d *deadline) hasPassed() bool { return d.alarm != nil && time.Until(d.at) <= 0 }

func (d *deadline) clear() {
	if d.alarm != nil {
		d.alarm.Stop()
		d.alarm = nil
	}
}
