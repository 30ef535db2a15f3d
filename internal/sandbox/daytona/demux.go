package daytona

import (
	"io"
	"slices"
)

// In a command's log, three of one of these bytes begin a stream.
const (
	stdoutMark = 1
	stderrMark = 2
	markLength = 3
)

// A demux parts a command's log into its streams, however it was cut into frames.
type demux struct {
	stdout, stderr io.Writer
	inStderr       bool
	// held may be the start of a marker.
	held []byte
}

func (d *demux) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if len(d.held) > 0 && rest[0] != d.held[0] {
			if err := d.flush(); err != nil {
				return 0, err
			}
		}
		plain := slices.IndexFunc(rest, isMark)
		if plain == 0 {
			d.hold(rest[0])
			rest = rest[1:]
			continue
		}
		if plain < 0 {
			plain = len(rest)
		}
		if err := d.emit(rest[:plain]); err != nil {
			return 0, err
		}
		rest = rest[plain:]
	}
	return len(p), nil
}

func isMark(b byte) bool { return b == stdoutMark || b == stderrMark }

func (d *demux) hold(mark byte) {
	if d.held = append(d.held, mark); len(d.held) == markLength {
		d.inStderr, d.held = mark == stderrMark, d.held[:0]
	}
}

// flush passes on what turned out to be no marker.
func (d *demux) flush() error {
	held := d.held
	d.held = d.held[:0]
	return d.emit(held)
}

func (d *demux) emit(p []byte) error {
	stream := d.stdout
	if d.inStderr {
		stream = d.stderr
	}
	_, err := stream.Write(p)
	return err
}
