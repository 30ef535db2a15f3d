package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"agentbench/internal/text"
)

// MaxSize is the largest manifest.toml, in bytes.
const MaxSize = 16 << 20

// maxKeys bounds the decoder, which compares every key with those before it.
const maxKeys = 1000

// Parse reads a manifest.toml, which its errors call file.
func Parse(file string, data []byte) (Manifest, error) {
	if len(data) > MaxSize {
		return Manifest{}, fmt.Errorf("%s: the file is larger than 16 MiB: let install_cmd download what it embeds", file)
	}
	source := []byte(text.Decode(data))
	if countKeys(source) > maxKeys {
		return Manifest{}, fmt.Errorf("%s: the file has more than %d keys: let launch_cmd set the rest", file, maxKeys)
	}
	var values map[string]any
	if err := toml.Unmarshal(source, &values); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = syntax.Position()
		}
		return Manifest{}, fmt.Errorf("%s:%d: %s: correct the TOML there", file, line, text.Line(strings.TrimPrefix(err.Error(), "toml: "), 200))
	}
	m, err := FromValues(values)
	if wrong, ok := errors.AsType[*keyError](err); ok {
		return Manifest{}, fmt.Errorf("%s:%d: %w", file, lineOf(source, wrong.key), err)
	}
	return m, err
}

// countKeys stops at a syntax error, and leaves that to the decoder.
func countKeys(source []byte) (keys int) {
	var visit func(*unstable.Node)
	visit = func(node *unstable.Node) {
		if node.Kind == unstable.Key {
			keys++
		}
		for children := node.Children(); children.Next(); {
			visit(children.Node())
		}
	}
	var parser unstable.Parser
	for parser.Reset(source); keys <= maxKeys && parser.NextExpression(); {
		visit(parser.Expression())
	}
	return keys
}

// lineOf finds a dotted key in valid TOML. Failing that, it gives the line of
// the table that holds it, or 1.
func lineOf(source []byte, key string) int {
	var parser unstable.Parser
	parser.Reset(source)
	var table string
	var found unstable.Range
	for parser.NextExpression() {
		expression := parser.Expression()
		path, at := dottedKey(expression)
		switch {
		case expression.Kind != unstable.KeyValue:
			table = path
		case strings.HasPrefix(key, table):
			path = table + path
		default:
			continue
		}
		if strings.HasPrefix(path, key+".") {
			found = at
			break
		}
		if strings.HasPrefix(key, path) {
			found = at
		}
	}
	return parser.Shape(found).Start.Line
}

// dottedKey puts a dot after every part, the last too.
func dottedKey(expression *unstable.Node) (path string, at unstable.Range) {
	var b strings.Builder
	for parts := expression.Key(); parts.Next(); {
		b.Write(parts.Node().Data)
		b.WriteByte('.')
		at = parts.Node().Raw
	}
	return b.String(), at
}
