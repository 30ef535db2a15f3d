// Package link is what the harness and a container's guest say to each other:
// many streams over one pair of pipes, and the messages on them.
//
// Only the harness opens streams. With that, bounded frames and a window for
// each stream, a guest cannot make it hold more memory than it chose to.
package link

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ErrProtocol marks what no honest peer would send.
var ErrProtocol = errors.New("broken protocol")

const (
	headerSize = 7
	maxPayload = 32 << 10
)

type frameKind byte

const (
	// frameCall opens a stream that begins with a request.
	frameCall frameKind = iota + 1
	// frameSide opens a stream that a request will name.
	frameSide
	frameData
	// frameCredit says that creditStep more bytes have been read.
	frameCredit
	// frameEnd says that no more data follows.
	frameEnd
	// frameClose says that no more is read, either.
	frameClose
)

// A frame is sent as its kind, stream and payload size, and then the payload.
type frame struct {
	kind    frameKind
	stream  uint32
	payload []byte
}

func (f frame) appendTo(b []byte) []byte {
	b = append(b, byte(f.kind))
	b = binary.BigEndian.AppendUint32(b, f.stream)
	b = binary.BigEndian.AppendUint16(b, uint16(len(f.payload)))
	return append(b, f.payload...)
}

// readFrame returns a frame whose payload is a part of buffer.
func readFrame(r io.Reader, buffer *[maxPayload]byte) (frame, error) {
	header := buffer[:headerSize]
	if _, err := io.ReadFull(r, header); err != nil {
		return frame{}, err
	}
	f := frame{kind: frameKind(header[0]), stream: binary.BigEndian.Uint32(header[1:])}
	size := int(binary.BigEndian.Uint16(header[5:]))
	if f.kind < frameCall || f.kind > frameClose || size > maxPayload || (size > 0) != (f.kind == frameData) {
		return frame{}, fmt.Errorf("%w: a frame of kind %d with %d bytes", ErrProtocol, f.kind, size)
	}
	f.payload = buffer[:size]
	_, err := io.ReadFull(r, f.payload)
	return f, err
}
