package format

import (
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentbench/internal/document"
)

// maxAmount bounds seconds, sizes and rewards, so that nothing overflows.
const maxAmount = 1_000_000_000

// A table is a mapping of a task's settings. One that is absent is empty.
type table struct {
	r *reader
	// name is its dotted key, for messages.
	name   string
	node   *document.Node
	values map[string]*document.Node
}

func (r *reader) table(n *document.Node, name string, known ...string) table {
	return table{r, name, n, r.Fields(n, name, known...)}
}

// openTable is for a mapping that may have keys besides those that are read.
func (r *reader) openTable(n *document.Node, name string) table {
	t := table{r, name, n, map[string]*document.Node{}}
	for _, p := range r.pairs(n, name) {
		if p.Value.Kind != document.Null {
			t.values[document.Fold(p.Key)] = p.Value
		}
	}
	return t
}

// pairs is for a mapping whose keys the task chooses.
func (r *reader) pairs(n *document.Node, name string) []document.Pair {
	if n == nil {
		return nil
	}
	if n.Kind != document.Mapping && n.Kind != document.Null {
		r.Fail(n.Place, "%s must be a mapping of names to values, but it is %s", name, n.Describe())
	}
	return n.Pairs
}

func (t table) has(key string) bool { return t.values[key] != nil }

// path is a key's full name.
func (t table) path(key string) string { return strings.TrimPrefix(t.name+"."+key, topName+".") }

// at is the place of a key that is present: its own line, not its value's.
func (t table) at(key string) document.Place {
	i := slices.IndexFunc(t.node.Pairs, func(p document.Pair) bool { return p.Value == t.values[key] && document.Fold(p.Key) == key })
	return t.node.Pairs[i].Place
}

// fail says what is wrong with a key that is present.
func (t table) fail(key, format string, args ...any) {
	t.r.Fail(t.at(key), "%s "+format, append([]any{t.path(key)}, args...)...)
}

// require is for a table that is present.
func (t table) require(key string) {
	switch {
	case t.node.Kind == document.Scalar, t.node.Kind == document.List:
		// Its shape has been named.
	case !t.has(key):
		t.r.Require(t.node, t.name, t.values, key)
	case isEmpty(t.values[key]):
		t.fail(key, "is empty; give it a value")
	}
}

// either returns the one of a key's two spellings that is used.
func (t table) either(key, other string) string {
	if !t.has(other) {
		return key
	}
	if t.has(key) {
		t.fail(other, "means the same as %s; remove one of the two", t.path(key))
	}
	return other
}

// refuse goes by value, as converted tasks spell out their defaults.
func (t table) refuse(key, feature, remedy string) {
	if t.has(key) && !isEmpty(t.values[key]) {
		t.r.refuse(t.at(key), t.path(key)+" ("+feature+")", remedy)
	}
}

// isEmpty also holds for a mapping of empty values.
func isEmpty(n *document.Node) bool {
	return strings.TrimSpace(n.Text) == "" && len(n.Items) == 0 &&
		!slices.ContainsFunc(n.Pairs, func(p document.Pair) bool { return !isEmpty(p.Value) })
}

func (t table) table(key string, known ...string) table {
	return t.r.table(t.values[key], t.path(key), known...)
}

func (t table) open(key string) table { return t.r.openTable(t.values[key], t.path(key)) }

func (t table) tables(key string, known ...string) (tables []table) {
	for _, item := range t.r.List(t.values[key], t.path(key)) {
		tables = append(tables, t.r.table(item, t.path(key), known...))
	}
	return tables
}

func (t table) pairs(key string) []document.Pair { return t.r.pairs(t.values[key], t.path(key)) }

// verbatim keeps the white space around a text.
func (r *reader) verbatim(n *document.Node, name string) string {
	if strings.ContainsRune(r.Text(n, name), 0) {
		r.Fail(n.Place, "%s holds a NUL character, which no command or variable can; remove it", name)
	}
	return n.Text
}

func (t table) text(key string) string {
	if !t.has(key) {
		return ""
	}
	return strings.TrimSpace(t.r.verbatim(t.values[key], t.path(key)))
}

// label is text that must fit on one line.
func (t table) label(key string) string { return t.r.Label(t.values[key], t.path(key)) }

func (t table) texts(key string) (texts []string) {
	for _, item := range t.r.List(t.values[key], t.path(key)) {
		texts = append(texts, t.r.verbatim(item, "an item of "+t.path(key)))
	}
	return texts
}

// variables reads names and values, such as those of env or headers.
func (t table) variables(key string) map[string]string {
	var variables map[string]string
	for _, p := range t.pairs(key) {
		if p.Key == "" || strings.ContainsAny(p.Key, "=\x00\r\n") {
			t.r.Fail(p.Place, "%s cannot be a name in %s; rename it", document.Quote(p.Key), t.path(key))
		}
		variables = overlay(variables, map[string]string{p.Key: t.r.verbatim(p.Value, document.Quote(p.Key))})
	}
	return variables
}

// choice returns one of choices, however it was spelt, or nothing.
func (t table) choice(key string, choices ...string) string {
	written := t.text(key)
	if !t.has(key) || t.values[key].Kind != document.Scalar {
		return ""
	}
	for _, choice := range choices {
		if document.Fold(choice) == document.Fold(written) {
			return choice
		}
	}
	t.fail(key, "has the %s", document.Unknown("value", written, choices))
	return ""
}

// flag also knows the words of YAML 1.1, by which BenchFlow reads task.md.
func (t table) flag(key string, fallback bool) bool {
	if !t.has(key) {
		return fallback
	}
	switch strings.ToLower(strings.TrimSpace(t.values[key].Text)) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	t.fail(key, "must be true or false, but it is %s", t.values[key].Describe())
	return fallback
}

func (t table) count(key string, fallback int) int {
	if !t.has(key) {
		return fallback
	}
	return t.r.Count(t.values[key], t.path(key), 0, maxAmount)
}

func (t table) amount(key string, fallback float64) float64 {
	if !t.has(key) {
		return fallback
	}
	return t.r.Number(t.values[key], t.path(key), 0, maxAmount)
}

func (r *reader) reward(n *document.Node, name string) float64 {
	return r.Number(n, name, -maxAmount, maxAmount)
}

func (t table) rewards(key string) map[string]float64 {
	var rewards map[string]float64
	for _, p := range t.pairs(key) {
		rewards = overlay(rewards, map[string]float64{p.Key: t.r.reward(p.Value, document.Quote(p.Key))})
	}
	return rewards
}

func (t table) seconds(key string, fallback float64) time.Duration {
	return time.Duration(math.Ceil(t.amount(key, fallback) * float64(time.Second)))
}

// timeout refuses zero, which would otherwise pass for no limit.
func (t table) timeout(key string, fallback float64) time.Duration {
	if t.has(key) {
		if x, err := strconv.ParseFloat(strings.TrimSpace(t.values[key].Text), 64); err == nil && x == 0 {
			t.fail(key, "is 0, which leaves no time; raise it, or remove it for the default")
		}
	}
	return t.seconds(key, fallback)
}

// folder reads a path of the sandbox.
func (t table) folder(key string) string {
	written := t.label(key)
	if written == "" {
		return ""
	}
	if !path.IsAbs(written) {
		t.refuse(key, "a relative path", "start it with /")
	}
	return path.Clean(written)
}

// refuseOtherService is for a table with a key named service.
func (t table) refuseOtherService() {
	if service := t.text("service"); service != "main" {
		t.refuse("service", "a Compose service other than main", "reach that service from main")
	}
}

// overlay adds top to base, which it changes. It keeps an empty map nil.
func overlay[V any](base, top map[string]V) map[string]V {
	if base == nil && len(top) > 0 {
		base = map[string]V{}
	}
	maps.Copy(base, top)
	return base
}
