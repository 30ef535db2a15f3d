package link

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	// maxMessage is above what Linux allows a command's arguments and environment.
	maxMessage = 8 << 20
	// maxList keeps a list of empty strings from costing much more than its message.
	maxList = 1 << 19
)

// ErrTooLarge marks a message that the other side would refuse.
var ErrTooLarge = errors.New("the request is too large")

// Fields point to the parts of a message, in order: each is an *int64, a
// *string or a *[]string. Strings travel byte for byte, which in JSON they would not.
type Fields []any

// A Message can be sent and received.
type Message interface{ Fields() Fields }

// Fields makes Fields a Message itself.
func (f Fields) Fields() Fields { return f }

// Send writes messages, each after its size, with one Write.
func Send(w io.Writer, messages ...Message) error {
	var b []byte
	for _, m := range messages {
		start := len(b)
		b = append(b, 0, 0, 0, 0)
		for _, field := range m.Fields() {
			if list, ok := field.(*[]string); ok && len(*list) > maxList {
				return ErrTooLarge
			}
			b = appendField(b, field)
		}
		size := len(b) - start - 4
		if size > maxMessage {
			return ErrTooLarge
		}
		binary.BigEndian.PutUint32(b[start:], uint32(size))
	}
	_, err := w.Write(b)
	return err
}

func appendField(b []byte, field any) []byte {
	switch field := field.(type) {
	case *int64:
		return binary.AppendVarint(b, *field)
	case *string:
		return append(binary.AppendVarint(b, int64(len(*field))), *field...)
	default:
		list := *field.(*[]string)
		b = binary.AppendVarint(b, int64(len(list)))
		for i := range list {
			b = appendField(b, &list[i])
		}
		return b
	}
}

// Receive reads one message, and no further.
func Receive(r io.Reader, m Message) error {
	size, err := readSize(r, maxMessage)
	if err != nil {
		return err
	}
	// It grows with what arrives, not with what was announced.
	body, err := io.ReadAll(io.LimitReader(r, size))
	if err != nil {
		return err
	}
	if int64(len(body)) < size {
		return errCutShort
	}
	d := decoder{rest: body}
	for _, field := range m.Fields() {
		d.field(field)
	}
	if d.failed || len(d.rest) > 0 {
		return fmt.Errorf("%w: a malformed message", ErrProtocol)
	}
	return nil
}

const errCutShort = protocolError("a stream ended early")

// A protocolError is an ErrProtocol that can be a constant.
type protocolError string

func (e protocolError) Error() string { return ErrProtocol.Error() + ": " + string(e) }

func (protocolError) Unwrap() error { return ErrProtocol }

func readSize(r io.Reader, limit int64) (int64, error) {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, unlessEOF(err)
	}
	size := int64(binary.BigEndian.Uint32(header[:]))
	if size > limit {
		return 0, fmt.Errorf("%w: %d bytes where %d are allowed", ErrProtocol, size, limit)
	}
	return size, nil
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) field(field any) {
	switch field := field.(type) {
	case *int64:
		*field = d.number()
	case *string:
		size := d.count(maxMessage)
		*field, d.rest = string(d.rest[:size]), d.rest[size:]
	case *[]string:
		*field = nil
		for range d.count(maxList) {
			var s string
			d.field(&s)
			*field = append(*field, s)
		}
	}
}

func (d *decoder) number() int64 {
	value, size := binary.Varint(d.rest)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

// count reads how many things follow, each of which takes at least a byte.
func (d *decoder) count(limit int) int {
	n := d.number()
	if n < 0 || n > int64(min(limit, len(d.rest))) {
		d.failed = true
		return 0
	}
	return int(n)
}
