package suite

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/text"
)

const maxWarnings = 50

// A checker takes typed values from nodes. It keeps the first error, and gives
// zero values after it, so that its callers need not stop at each step.
type checker struct {
	err      error
	warnings []string
}

func (c *checker) fail(at place, format string, args ...any) {
	if c.err == nil {
		c.err = at.errorf(format, args...)
	}
}

func (c *checker) warn(at place, message string) {
	switch {
	case len(c.warnings) < maxWarnings:
		c.warnings = append(c.warnings, at.String()+": "+message)
	case len(c.warnings) == maxWarnings:
		c.warnings = append(c.warnings, at.String()+": further warnings are not shown")
	}
}

// fields returns a mapping's values by key, and warns of keys that are not
// known. A key with an empty value counts as absent.
func (c *checker) fields(n *node, name string, known ...string) map[string]*node {
	if n == nil || n.kind == null {
		return nil
	}
	if n.kind != mapping {
		c.fail(n.place, "%s must be a mapping with keys such as %s, but it is %s", name, known[0], n.describe())
	}
	values := map[string]*node{}
	for _, p := range n.pairs {
		if !slices.Contains(known, p.key) {
			c.warn(p.place, "ignoring "+unknown("key", p.key, known))
		} else if p.value.kind != null {
			values[p.key] = p.value
		}
	}
	return values
}

// require fails unless values, the fields of n, has every one of the keys.
func (c *checker) require(n *node, name string, values map[string]*node, keys ...string) {
	i := slices.IndexFunc(keys, func(key string) bool { return values[key] == nil })
	if i < 0 {
		return
	}
	// A failed load shows no warnings, so name a misspelling here.
	for _, p := range n.pairs {
		if nearest, near := text.Nearest(p.key, keys); near && nearest == keys[i] && p.key != nearest && values[p.key] == nil {
			c.fail(p.place, "%s has no %s; is %s meant to be %q?", name, keys[i], quote(p.key), keys[i])
		}
	}
	c.fail(n.place, "%s has no %s; it needs %s", name, keys[i], strings.Join(keys, ", "))
}

func (c *checker) list(n *node, name string) []*node {
	if n == nil {
		return nil
	}
	if n.kind != list {
		c.fail(n.place, "%s must be a list, but it is %s; put its items in [ ] or start each with a dash", name, n.describe())
	}
	return n.items
}

func (c *checker) text(n *node, name string) string {
	if n == nil {
		return ""
	}
	if n.kind != scalar {
		c.fail(n.place, "%s must be text, but it is %s; put the text in quotes", name, n.describe())
	}
	return strings.TrimSpace(n.text)
}

// label is text that reports show on one line.
func (c *checker) label(n *node, name string) string {
	s := c.text(n, name)
	if text.Inert(s) != s || strings.ContainsAny(s, "\n\t") {
		c.fail(n.place, "%s %s has a control character; remove it", name, quote(s))
	}
	return s
}

func (c *checker) number(n *node, name string, low, high float64) float64 {
	x, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil || math.IsNaN(x) || x < low || x > high {
		c.fail(n.place, "%s must be a number from %.0f to %.0f, but it is %s", name, low, high, n.describe())
		return 0
	}
	return x
}

func (c *checker) count(n *node, name string, low, high int) int {
	x, ok := wholeNumber(n.text)
	if !ok || x < int64(low) || x > int64(high) {
		c.fail(n.place, "%s must be a whole number from %d to %d, but it is %s", name, low, high, n.describe())
		return 0
	}
	return int(x)
}

func (c *checker) seed(n *node) int64 {
	x, ok := wholeNumber(n.text)
	if !ok {
		c.fail(n.place, "a seed must be a whole number that fits in 64 bits, but it is %s", n.describe())
	}
	return x
}

// wholeNumber also reads 90.0, which some programs write for 90.
func wholeNumber(literal string) (int64, bool) {
	x, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(literal), ".0"), 10, 64)
	return x, err == nil
}
