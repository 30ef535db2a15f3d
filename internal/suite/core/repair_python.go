package core

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/suite/core/codebase"
)

// The Python that the repair tasks write: tests, calls and literals.

const testFileLayout = `import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from %s import %s


class Tests(unittest.TestCase):%s

if __name__ == "__main__":
    unittest.main()
`

func testFile(from, imported, methods string) string {
	return fmt.Sprintf(testFileLayout, from, imported, methods)
}

// testMethod puts qualifier before the function's name. The comment may be empty.
func testMethod(name, comment, qualifier string, c codebase.Case) string {
	assertion := "assertEqual"
	if _, isBool := c.Want.(bool); isBool {
		assertion = "assertIs" // The judge, too, does not take 1 for True.
	}
	if comment != "" {
		comment = "        # " + comment + "\n"
	}
	return fmt.Sprintf("\n    def test_%s(self):\n%s        self.%s(%s%s, %s)\n", name, comment, assertion, qualifier, pythonCall(c), pythonLiteral(c.Want))
}

func pythonCall(c codebase.Case) string { return c.Function + "(" + pythonItems(c.Args) + ")" }

// pythonLiteral writes a plain pair as a tuple, and all else as its JSON would load.
func pythonLiteral(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case string, int, float64, json.Number:
		return echo(v)
	case [2]int:
		return "(" + pythonItems(v[:]) + ")"
	case []any:
		return "[" + pythonItems(v) + "]"
	case map[string]any:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, echo(key)+": "+pythonLiteral(v[key]))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return pythonLiteral(reloaded(v))
}

func pythonItems[T any](items []T) string {
	literals := make([]string, len(items))
	for i, item := range items {
		literals[i] = pythonLiteral(item)
	}
	return strings.Join(literals, ", ")
}

// reloaded passes a case's value through JSON, keeping its numbers as written.
func reloaded(v any) (plain any) {
	encoded, _ := json.Marshal(v)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&plain)
	return plain
}
