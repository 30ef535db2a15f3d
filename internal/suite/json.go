package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/document"
)

// maxJSONValues bounds memory, as a node is far larger than its text.
const maxJSONValues = 1_000_000

// A jsonParser turns valid JSON into nodes.
type jsonParser struct {
	source  string
	decoder *json.Decoder
	// at is the place of the byte at offset.
	at     document.Place
	offset int64
	values int
}

func parseJSON(file, source string) (*document.Node, error) {
	// Unmarshal, unlike a Decoder's tokens, says where the syntax is wrong.
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); ok {
		at := document.Place{File: file, Line: 1 + strings.Count(source[:max(0, broken.Offset-1)], "\n")}
		// That error has no type of its own.
		if strings.HasSuffix(broken.Error(), "exceeded max depth") {
			return nil, at.TooDeep()
		}
		return nil, at.Errorf("not valid JSON: %v; look for a missing or trailing comma, a comment, NaN or a code fence", broken)
	}
	p := jsonParser{source: source, decoder: json.NewDecoder(strings.NewReader(source)), at: document.Place{File: file, Line: 1}}
	p.decoder.UseNumber()
	return p.value(1)
}

func (p *jsonParser) value(depth int) (*document.Node, error) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, p.at.Errorf("not valid JSON: %v", err)
	}
	p.at.Line += strings.Count(p.source[p.offset:p.decoder.InputOffset()], "\n")
	p.offset = p.decoder.InputOffset()
	if p.values++; p.values > maxJSONValues {
		return nil, p.at.Errorf("the JSON has more than %d values; split it into a folder of suite files", maxJSONValues)
	}
	n := &document.Node{Place: p.at}
	switch token {
	case nil:
	case json.Delim('['):
		n.Kind = document.List
		n.Items, err = p.children(depth)
	case json.Delim('{'):
		return p.object(n, depth)
	default:
		n.Kind, n.Text = document.Scalar, fmt.Sprint(token)
	}
	return n, err
}

func (p *jsonParser) object(n *document.Node, depth int) (*document.Node, error) {
	keysAndValues, err := p.children(depth)
	if err != nil {
		return nil, err
	}
	n.Kind = document.Mapping
	for i := 0; i < len(keysAndValues); i += 2 {
		key, value := keysAndValues[i], keysAndValues[i+1]
		n.Pairs = append(n.Pairs, document.Pair{Place: key.Place, Key: document.Fold(key.Text), Value: value})
	}
	return n, n.CheckKeysAreUnique()
}

// children reads up to and including a closing bracket.
func (p *jsonParser) children(depth int) (children []*document.Node, err error) {
	if depth > document.MaxNesting {
		return nil, p.at.TooDeep()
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
