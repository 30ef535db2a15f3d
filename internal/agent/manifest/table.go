package manifest

import (
	"fmt"
	"math"
	"strings"

	"agentbench/internal/text"
)

// A keyError says what is wrong with a dotted key, and the remedy.
type keyError struct{ key, problem string }

func (e *keyError) Error() string { return text.Line(e.key, 100) + " " + e.problem }

// A table gives typed values. It keeps the first error, so that a whole
// manifest can be read before one check.
type table struct {
	prefix     string
	values     map[string]any
	firstError *error
}

func (t table) fail(key, problem string) {
	if *t.firstError == nil {
		*t.firstError = &keyError{t.prefix + key, problem}
	}
}

func get[T any](t table, key string, fallback T, problem string) T {
	if t.values[key] == nil {
		return fallback
	}
	value, ok := t.values[key].(T)
	if !ok {
		t.fail(key, problem)
	}
	return value
}

func (t table) text(key string) string {
	value := get(t, key, "", "must be a string: put it in quotes")
	if strings.ContainsRune(value, 0) {
		t.fail(key, "holds a NUL character, which no command or variable can: remove it")
	}
	return value
}

func (t table) requiredText(key, example string) string {
	if t.values[key] == nil {
		t.fail(key, fmt.Sprintf("is missing: add %s = %q, above any [table]", key, example))
	}
	return t.text(key)
}

func (t table) flag(key string, fallback bool) bool {
	return get(t, key, fallback, "must be true or false: write one, without quotes")
}

func (t table) table(key string) table {
	values := get(t, key, map[string]any{}, "must be a table: write ["+key+"], and its keys below")
	return table{t.prefix + key + ".", values, t.firstError}
}

func (t table) list(key string) []string {
	const problem = `must be a list of strings: write it like ["a", "b"]`
	items := []string{}
	for _, value := range get(t, key, []any{}, problem) {
		item, ok := value.(string)
		if !ok {
			t.fail(key, problem)
		}
		items = append(items, item)
	}
	return items
}

func (t table) seconds(key string, fallback int) int {
	var n float64
	switch value := t.values[key].(type) {
	case nil:
		return fallback
	case int64:
		n = float64(value)
	case float64:
		n = value
	}
	if n != math.Trunc(n) || n < 1 || n > math.MaxInt32 {
		t.fail(key, fmt.Sprintf("must be a whole number of seconds, at least 1: write it like %d", fallback))
		return fallback
	}
	return int(n)
}
