package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const maxMessageBytes = 16 << 20

var errTooLong = fmt.Errorf("a message is over the size limit of %d MiB", maxMessageBytes>>20)

// readLine returns the next line without its ending. A line over the limit is
// read to its end, and its start comes back with errTooLong.
func readLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= maxMessageBytes+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if len(line) > maxMessageBytes {
			return line, errTooLong
		}
		return line, nil
	}
}

func writeLine(w io.Writer, line []byte) error {
	_, err := w.Write(append(line[:len(line):len(line)], '\n'))
	return err
}
