package link

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// greeting is the guest's first line, and is the same in both framings.
	greeting = "agentbench guest\n"
	// maxNoise is how much a shell may print before it.
	maxNoise = 16 << 10
	// maxBacklog is how many bytes may wait for the pipe before writers do.
	maxBacklog = 256 << 10
	// linger lets a batch of lines gather, since each costs an HTTP call.
	linger = 2 * time.Millisecond
)

// ErrLost marks the use of a Session that has ended.
var ErrLost = errors.New("lost the link to the sandbox")

// A Session carries Streams. Reading its pipe never waits for a Stream, so one
// that is stalled holds up no other.
type Session struct {
	answer func(*Stream) // nil at the harness's end
	done   chan struct{}

	mu      sync.Mutex // also guards every Stream
	streams map[uint32]*Stream
	lastID  uint32
	backlog []byte
	queued  sync.Cond
	err     error
}

// Dial begins the harness's end. The caller closes the pipe once it is Done.
func Dial(pipe io.ReadWriter, lines bool) *Session {
	s := newSession(nil)
	go func() {
		r := bufio.NewReaderSize(pipe, maxPayload)
		if err := awaitGreeting(r); err != nil {
			s.End(err)
			return
		}
		// Only now is somebody there to read what is sent.
		s.run(r, pipe, lines)
	}()
	return s
}

// Serve is the guest's end. It gives each call to answer, in a goroutine of its
// own, and returns why the Session ended.
func Serve(r io.Reader, w io.Writer, lines bool, answer func(*Session, *Stream)) error {
	if _, err := io.WriteString(w, greeting); err != nil {
		return err
	}
	var s *Session
	s = newSession(func(call *Stream) {
		defer call.Close()
		answer(s, call)
	})
	go s.run(bufio.NewReaderSize(r, maxPayload), w, lines)
	<-s.done
	return s.Err()
}

func newSession(answer func(*Stream)) *Session {
	s := &Session{answer: answer, done: make(chan struct{}), streams: map[uint32]*Stream{}}
	s.queued.L = &s.mu
	return s
}

func awaitGreeting(r *bufio.Reader) error {
	var noise []byte
	for len(noise) < maxNoise {
		line, err := r.ReadSlice('\n')
		if bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte(greeting[:len(greeting)-1])) && err == nil {
			return nil
		}
		noise = append(noise, line...)
		if err != nil && len(noise) == 0 {
			return fmt.Errorf("the guest did not start: %w", err)
		}
		if err != nil {
			break
		}
	}
	return fmt.Errorf("the guest did not start, and its place printed %.300q", bytes.TrimSpace(noise))
}

func (s *Session) run(r *bufio.Reader, w io.Writer, lines bool) {
	if lines {
		go s.send(&lineWriter{w: w}, linger)
		s.End(s.receive(&lineReader{r: r}))
	} else {
		go s.send(w, 0)
		s.End(s.receive(r))
	}
}

// End ends the Session and its Streams for a reason, unless it has ended already.
func (s *Session) End(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return
	}
	// The reason is only quoted, so that the pipe's EOF cannot pass for a Stream's.
	s.err = fmt.Errorf("%w: %s", ErrLost, reason.Error())
	s.wakeStreams()
	s.queued.Signal()
	close(s.done)
}

// Done is closed when the Session has ended.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err wraps ErrLost once the Session has ended, and is nil until then.
func (s *Session) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Call opens a Stream for a request.
func (s *Session) Call() *Stream { return s.open(frameCall) }

// Side opens a Stream whose ID a later request names.
func (s *Session) Side() *Stream { return s.open(frameSide) }

func (s *Session) open(kind frameKind) *Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	// It can wait for the request, and so share its batch.
	s.backlog = frame{kind: kind, stream: s.lastID}.appendTo(s.backlog)
	return s.add(s.lastID)
}

// Find returns the Stream that the harness opened with Side, or nil if it is closed.
func (s *Session) Find(id int64) *Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.streams[uint32(id)]
}

func (s *Session) add(id uint32) *Stream {
	stream := &Stream{session: s, id: id, credit: window}
	stream.changed.L = &s.mu
	s.streams[id] = stream
	return stream
}

func (s *Session) wakeStreams() {
	for _, stream := range s.streams {
		stream.changed.Broadcast()
	}
}

func (s *Session) queue(f frame) {
	if s.err == nil {
		s.backlog = f.appendTo(s.backlog)
		s.queued.Signal()
	}
}

// send writes all that was queued during the last write as one batch.
func (s *Session) send(w io.Writer, pause time.Duration) {
	var batch []byte
	for s.awaitBacklog() {
		time.Sleep(pause)
		s.mu.Lock()
		batch, s.backlog = s.backlog, batch[:0]
		if len(batch) >= maxBacklog {
			s.wakeStreams()
		}
		s.mu.Unlock()
		if _, err := w.Write(batch); err != nil {
			s.End(err)
		}
	}
}

func (s *Session) awaitBacklog() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.backlog) == 0 && s.err == nil {
		s.queued.Wait()
	}
	return s.err == nil
}

func (s *Session) receive(r io.Reader) error {
	var buffer [maxPayload]byte
	for {
		f, err := readFrame(r, &buffer)
		if err != nil {
			return err
		}
		if err := s.deliver(f); err != nil {
			return err
		}
	}
}

func (s *Session) deliver(f frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	stream, opens := s.streams[f.stream], f.kind == frameCall || f.kind == frameSide
	switch {
	case s.err != nil:
		return s.err
	case opens && (s.answer == nil || stream != nil):
		return fmt.Errorf("%w: stream %d cannot be opened", ErrProtocol, f.stream)
	case f.kind == frameCall:
		go s.answer(s.add(f.stream))
	case f.kind == frameSide:
		s.add(f.stream)
	case stream != nil: // else it was closed while the frame was on its way
		return stream.deliver(f)
	}
	return nil
}
