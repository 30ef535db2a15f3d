package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxJSONValues bounds memory, as a node is far larger than its text.
const maxJSONValues = 1_000_000

// A jsonParser turns valid JSON into nodes.
type jsonParser struct {
	source  string
	decoder *json.Decoder
	// at is the place of the byte at offset.
	at     place
	offset int64
	values int
}

func parseJSON(file, source string) (*node, error) {
	// Unmarshal, unlike a Decoder's tokens, says where the syntax is wrong.
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); ok {
		at := place{file, 1 + strings.Count(source[:max(0, broken.Offset-1)], "\n")}
		// That error has no type of its own.
		if strings.HasSuffix(broken.Error(), "exceeded max depth") {
			return nil, at.tooDeep()
		}
		return nil, at.errorf("not valid JSON: %v; look for a missing or trailing comma, a comment, NaN or a code fence", broken)
	}
	p := jsonParser{source: source, decoder: json.NewDecoder(strings.NewReader(source)), at: place{file, 1}}
	p.decoder.UseNumber()
	return p.value(1)
}

func (p *jsonParser) value(depth int) (*node, error) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, p.at.errorf("not valid JSON: %v", err)
	}
	p.at.line += strings.Count(p.source[p.offset:p.decoder.InputOffset()], "\n")
	p.offset = p.decoder.InputOffset()
	if p.values++; p.values > maxJSONValues {
		return nil, p.at.errorf("the JSON has more than %d values; split it into a folder of suite files", maxJSONValues)
	}
	n := &node{place: p.at}
	switch token {
	case nil:
	case json.Delim('['):
		n.kind = list
		n.items, err = p.children(depth)
	case json.Delim('{'):
		return p.object(n, depth)
	default:
		n.kind, n.text = scalar, fmt.Sprint(token)
	}
	return n, err
}

func (p *jsonParser) object(n *node, depth int) (*node, error) {
	keysAndValues, err := p.children(depth)
	if err != nil {
		return nil, err
	}
	n.kind = mapping
	for i := 0; i < len(keysAndValues); i += 2 {
		n.pairs = append(n.pairs, newPair(keysAndValues[i], keysAndValues[i+1]))
	}
	return n, n.checkKeysAreUnique()
}

// children reads up to and including a closing bracket.
func (p *jsonParser) children(depth int) (children []*node, err error) {
	if depth > maxNesting {
		return nil, p.at.tooDeep()
	}
	for p.decoder.More() {
		child, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	_, err = p.decoder.Token()
	return children, err
}
