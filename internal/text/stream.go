package text

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// AsUTF8 recognises the encodings that Decode does, in a stream too large to
// hold. It leaves line ends and any byte order mark to the caller.
func AsUTF8(r *bufio.Reader) (io.Reader, error) {
	start, err := r.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch utf16Order(start) {
	case binary.LittleEndian:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(r), nil
	case binary.BigEndian:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(r), nil
	}
	return r, nil
}
