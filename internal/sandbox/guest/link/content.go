package link

import (
	"encoding/binary"
	"errors"
	"io"
)

// chunkSize, with the size before a chunk and the end mark after it, fills a frame.
const chunkSize = maxPayload - 8

// A ContentWriter sends files in chunks, each after its size. An empty chunk ends
// a file, whose size cannot be told ahead while a process may be changing it.
type ContentWriter struct {
	buffer [maxPayload]byte
}

// Send writes all of r to w. It marks the end even if r fails.
func (c *ContentWriter) Send(w io.Writer, r io.Reader) error {
	for {
		n, err := io.ReadFull(r, c.buffer[4:4+chunkSize])
		binary.BigEndian.PutUint32(c.buffer[:], uint32(n))
		chunk := c.buffer[:4+n]
		if err != nil && n > 0 {
			chunk = append(chunk, 0, 0, 0, 0)
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Content reads one file that a ContentWriter sent.
type Content struct {
	r       io.Reader
	allowed int64
	inChunk int64
	err     error
}

// NewContent reads a file of at most limit bytes from r.
func NewContent(r io.Reader, limit int64) *Content { return &Content{r: r, allowed: limit} }

// Left is the most that there may still be to read.
func (c *Content) Left() int64 {
	if c.err != nil {
		return 0
	}
	return c.allowed + c.inChunk
}

func (c *Content) Read(p []byte) (n int, err error) {
	if c.err == nil && c.inChunk == 0 {
		c.inChunk, c.err = readSize(c.r, min(c.allowed, chunkSize))
		c.allowed -= c.inChunk
		if c.err == nil && c.inChunk == 0 {
			c.err = io.EOF
		}
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err = c.r.Read(p[:min(int64(len(p)), c.inChunk)])
	c.inChunk -= int64(n)
	c.err = unlessEOF(err)
	return n, c.err
}
