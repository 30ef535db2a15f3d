package manifest

import (
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/document"
	"agentbench/internal/text"
)

// MaxSize is the largest manifest.toml, in bytes.
const MaxSize = document.MaxBytes

const maxKeys = 1000

// Parse reads a manifest.toml, which its errors call file.
func Parse(file string, data []byte) (Manifest, error) {
	if len(data) > MaxSize {
		return Manifest{}, fmt.Errorf("%s: the file is larger than 16 MiB: let install_cmd download what it embeds", file)
	}
	root, values, err := document.ParseTOML(file, text.Decode(data), maxKeys)
	if errors.Is(err, document.ErrTooManyKeys) {
		return Manifest{}, fmt.Errorf("%w: let launch_cmd set the rest", err)
	} else if err != nil {
		return Manifest{}, err
	}
	m, err := FromValues(values)
	if wrong, ok := errors.AsType[*keyError](err); ok {
		return Manifest{}, fmt.Errorf("%s:%d: %w", file, lineOf(root, wrong.key), err)
	}
	return m, err
}

// lineOf finds a dotted key. Failing that, it gives the line of the table that holds it.
func lineOf(table *document.Node, key string) int {
	for _, p := range table.Pairs {
		if key == p.Key {
			return p.Line
		}
		if rest, below := strings.CutPrefix(key, p.Key+"."); below {
			return lineOf(p.Value, rest)
		}
	}
	return table.Line
}
