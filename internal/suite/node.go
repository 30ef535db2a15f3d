package suite

import (
	"fmt"
	"strings"

	"agentbench/internal/text"
)

// A place is a line of a file, or the whole file if line is 0.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return text.Inert(p.file)
	}
	return fmt.Sprintf("%s:%d", text.Inert(p.file), p.line)
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%v: %s", p, fmt.Sprintf(format, args...))
}

func (p place) tooDeep() error {
	return p.errorf("nesting is deeper than %d levels; look for a bracket that is not closed", maxNesting)
}

// A node is a YAML or JSON value that knows where it was written.
type node struct {
	place
	kind kind
	// text is a scalar as it was written, so that version 1.10 keeps its zero.
	text  string
	items []*node
	pairs []pair
}

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// A pair is one entry of a mapping. Its place is the key's.
type pair struct {
	place
	key   string
	value *node
}

func newPair(key, value *node) pair {
	return pair{key.place, foldName(key.text), value}
}

// foldName reads "Default Seeds" and "default-seeds" as default_seeds.
func foldName(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "-", " ")), "_")
}

func (n *node) checkKeysAreUnique() error {
	firstLine := make(map[string]int, len(n.pairs))
	for _, p := range n.pairs {
		if line, repeated := firstLine[p.key]; repeated {
			return p.errorf("key %s is already on line %d; remove one of the two", quote(p.key), line)
		}
		firstLine[p.key] = p.line
	}
	return nil
}

// describe names a value in a message.
func (n *node) describe() string {
	return [...]string{null: "empty", scalar: quote(n.text), list: "a list", mapping: "a mapping"}[n.kind]
}
