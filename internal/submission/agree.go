package submission

import (
	"bytes"
	"encoding/json"
	"math"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/text"
)

// lastPlace lets a figure of four places be one off. Processors that fuse a
// multiplication with an addition can round it the other way.
const lastPlace = 1.5e-4

// agree fails at the first leaf of n that is not want's, which source gives.
// Numbers may differ by slack.
func (n *node) agree(want any, slack float64, source string) {
	stored, _ := jsonfmt.Canonical(n.value)
	wanted, err := jsonfmt.Canonical(want)
	if err == nil && bytes.Equal(stored, wanted) {
		return
	}
	if want, err = jsonfmt.Decode(wanted); err != nil {
		n.failf("cannot be worked out from %s", source)
	}
	n.agreeByLeaf(want, slack, source)
}

func (n *node) agreeByLeaf(want any, slack float64, source string) {
	switch want := want.(type) {
	case object:
		if _, ok := n.value.(object); ok {
			for _, member := range append(rootNode(want).members(), n.members()...) {
				n.get(member.key).agreeByLeaf(want[member.key], slack, source)
			}
			return
		}
	case []any:
		if stored, ok := n.value.([]any); ok && len(stored) == len(want) {
			for i, item := range n.items() {
				item.agreeByLeaf(want[i], slack, source)
			}
			return
		}
	default:
		if n.value == want || near(n.value, want, slack) {
			return
		}
	}
	n.failf("is %s, but must be %s according to %s", quote(n.value), quote(want), source)
}

func near(a, b any, slack float64) bool {
	first, _ := a.(json.Number)
	second, _ := b.(json.Number)
	x, firstErr := first.Float64()
	y, secondErr := second.Float64()
	return firstErr == nil && secondErr == nil && math.Abs(x-y) <= slack
}

func quote(value any) string {
	encoded, _ := jsonfmt.Canonical(value)
	return text.Line(string(encoded), 70)
}
