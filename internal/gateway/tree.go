package gateway

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// decodeTree reads JSON without rounding its numbers.
func decodeTree(data []byte) (tree any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	ok = decoder.Decode(&tree) == nil && !decoder.More()
	return tree, ok
}

// mapStrings changes every string value in place, in a fixed order.
func mapStrings(tree any, change func(string) string) any {
	switch node := tree.(type) {
	case string:
		return change(node)
	case []any:
		for i, item := range node {
			node[i] = mapStrings(item, change)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(node)) {
			node[name] = mapStrings(node[name], change)
		}
	}
	return tree
}
