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

// Parse reads a manifest.toml, which its errors call file.
func Parse(file string, data []byte) (Manifest, error) {
	if len(data) > MaxSize {
		return Manifest{}, fmt.Errorf("%s: the file is larger than 16 MiB: let install_cmd download what it embeds", file)
	}
	source := []byte(text.Decode(data))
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
		if expression.Kind == unstable.KeyValue {
			path = table + path
		} else {
			table = path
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
