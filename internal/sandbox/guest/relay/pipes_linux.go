package main

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"agentbench/internal/sandbox/guest/link"
)

// pipes are a command's streams, by descriptor: its own ends, and the guest's.
type pipes struct{ inner, outer [3]*os.File }

func newPipes(streams [3]int64, user account) (p pipes, err error) {
	for fd, id := range streams {
		switch {
		case id == 0:
			p.inner[fd], err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
		case fd == syscall.Stdin:
			p.inner[fd], p.outer[fd], err = os.Pipe()
		case fd == syscall.Stderr && id == streams[syscall.Stdout]:
			p.inner[fd] = p.inner[syscall.Stdout]
		default:
			p.outer[fd], p.inner[fd], err = os.Pipe()
		}
		if err != nil {
			closeAll(p.inner)
			closeAll(p.outer)
			return p, err
		}
		if id != 0 {
			_ = p.inner[fd].Chown(user.UID, user.GID) // only /dev/stdout and the like need it
		}
	}
	return p, nil
}

// closeAll accepts nil and already closed files.
func closeAll(files [3]*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func (p pipes) pump(session *link.Session, streams [3]int64, open *outputs) {
	for fd, pipe := range p.outer {
		if pipe == nil {
			continue
		}
		switch stream := session.Find(streams[fd]); {
		case stream == nil: // the harness gave up on the start
			pipe.Close()
		case fd == syscall.Stdin:
			go feed(pipe, stream)
		default:
			open.relay(stream, pipe)
		}
	}
}

func feed(pipe *os.File, stream *link.Stream) {
	defer stream.Close()
	defer pipe.Close()
	_, _ = io.Copy(pipe, stream) // a process need not read it
}

// outputs are the pipes that commands may still write to.
type outputs struct {
	pipes sync.Map // with keys of *os.File
}

func (o *outputs) relay(stream *link.Stream, pipe *os.File) {
	o.pipes.Store(pipe, nil)
	go func() {
		defer stream.Close()
		defer pipe.Close()
		defer o.pipes.Delete(pipe)
		if _, err := io.Copy(stream, pipe); errors.Is(err, os.ErrDeadlineExceeded) {
			_ = pipe.SetReadDeadline(time.Time{})
			_, _ = io.CopyN(stream, pipe, unreadIn(pipe)) // fails only if the harness has gone
		}
	}()
}

// finish ends each pipe after what it holds now. It might never end by itself,
// if it was handed to a process of the entrypoint.
func (o *outputs) finish() {
	for pipe := range o.pipes.Range {
		_ = pipe.(*os.File).SetReadDeadline(time.Now()) // it may have just been closed
	}
}

func unreadIn(pipe *os.File) int64 {
	var count int32
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // the count stays 0 if it fails
			_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCINQ, uintptr(unsafe.Pointer(&count)))
		})
	}
	return int64(count)
}
