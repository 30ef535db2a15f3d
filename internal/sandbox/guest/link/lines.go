package link

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
)

// bytesPerLine keeps a line under the 4,096 bytes that a pipe writes whole and a terminal accepts.
const bytesPerLine = 3000

// A lineWriter turns each Write into one Write of base64 lines.
type lineWriter struct {
	w    io.Writer
	text []byte
}

func (l *lineWriter) Write(p []byte) (int, error) {
	l.text = l.text[:0]
	for part := range slices.Chunk(p, bytesPerLine) {
		l.text = append(base64.StdEncoding.AppendEncode(l.text, part), '\n')
	}
	if _, err := l.w.Write(l.text); err != nil {
		return 0, err
	}
	return len(p), nil
}

// A lineReader decodes base64 lines, each no longer than the buffer of r.
type lineReader struct {
	r       *bufio.Reader
	decoded []byte
	taken   int
}

func (l *lineReader) Read(p []byte) (int, error) {
	for l.taken == len(l.decoded) {
		line, err := l.r.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		decoded, err := base64.StdEncoding.AppendDecode(l.decoded[:0], bytes.TrimSpace(line))
		if err != nil {
			return 0, fmt.Errorf("%w: the line %.100q", ErrProtocol, line)
		}
		l.decoded, l.taken = decoded, 0
	}
	n := copy(p, l.decoded[l.taken:])
	l.taken += n
	return n, nil
}
