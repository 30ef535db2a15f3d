// Package stream converts between a model's streamed reply and the one JSON
// object that the same wire gives when it does not stream.
package stream

import (
	"bytes"
	"fmt"
	"io"
	"maps"
)

const (
	// maxKept bounds the memory of an Assembler. It is about two million tokens.
	maxKept = 8 << 20
	// nodeBytes is charged for each piece that is kept apart, on top of its text.
	nodeBytes = 256
	endMark   = "[DONE]"
)

// A Format is one wire's way to stream. Its values are Chat, Responses, Messages and Gemini.
type Format interface {
	newContent() content
	split(whole Fields, emit func(Fields))
}

// content gathers what the model says; the rest of a reply is the Assembler's head.
type content interface {
	add(a *Assembler, event Fields)
	store(whole Fields)
}

// An Assembler joins events. Past its bound it keeps only what describes the
// reply, such as usage and errors.
type Assembler struct {
	head    Fields
	content content
	kept    int
	done    bool
}

// NewAssembler begins an empty reply.
func NewAssembler(format Format) *Assembler {
	return &Assembler{head: Fields{}, content: format.newContent()}
}

// Add takes the data of one event. What it cannot read, it skips.
func (a *Assembler) Add(data []byte) {
	event := Parse(data)
	switch {
	case string(data) == endMark:
		a.done = true
	case event.Text("type") == "error" && !event.Has("error"):
		a.head["error"] = Encode(event)
	case event.Text("type") == "error":
		a.head["error"] = event["error"]
	default:
		a.content.add(a, event)
	}
}

// Done reports whether the model came to its end.
func (a *Assembler) Done() bool { return a.done }

// Truncated reports whether the reply outgrew the bound.
func (a *Assembler) Truncated() bool { return a.kept > maxKept }

// keep reports whether there is room for n more bytes, and takes it.
func (a *Assembler) keep(n int) bool {
	if !a.Truncated() {
		a.kept += n
	}
	return !a.Truncated()
}

// Whole is the reply so far.
func (a *Assembler) Whole() Fields {
	whole := maps.Clone(a.head)
	a.content.store(whole)
	return whole
}

// Write sends a whole reply as server-sent events.
func Write(w io.Writer, format Format, whole Fields) {
	format.split(whole, func(event Fields) {
		if name := event.Text("type"); name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", Encode(event))
	})
	if format == (Chat{}) {
		fmt.Fprintf(w, "data: %s\n\n", endMark)
	}
}

// Data returns what a server-sent event carries.
func Data(event []byte) []byte {
	var lines [][]byte
	for line := range bytes.Lines(event) {
		if data, found := bytes.CutPrefix(line, []byte("data:")); found {
			lines = append(lines, bytes.TrimSpace(data))
		}
	}
	if len(lines) == 1 {
		return lines[0]
	}
	return bytes.Join(lines, []byte("\n"))
}

// Splitter returns a bufio.SplitFunc for server-sent events, each with its
// blank line. It resumes its search, so a long event costs no more than its length.
func Splitter() func(data []byte, atEOF bool) (int, []byte, error) {
	lineStart, searched := 0, 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		for {
			i := bytes.IndexByte(data[searched:], '\n')
			if i < 0 {
				break
			}
			line := data[lineStart : searched+i]
			searched += i + 1
			if lineStart = searched; len(line) == 0 || string(line) == "\r" {
				end := searched
				lineStart, searched = 0, 0
				return end, data[:end], nil
			}
		}
		if searched = len(data); atEOF && len(data) > 0 {
			lineStart, searched = 0, 0
			return len(data), data, nil
		}
		return 0, nil, nil
	}
}
