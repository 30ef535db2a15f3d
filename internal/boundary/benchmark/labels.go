package benchmark

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// The limits on the distinct values of one label, which are all held in memory.
const (
	mostLabels     = 10_000
	mostLabelBytes = 4 << 20
)

// groups counts records by the value of one label.
type groups struct {
	field  string
	byName map[string]*group
	bytes  int
}

type group struct{ total, passed, risky, protected int }

func newGroups(field string) *groups {
	return &groups{field: field, byName: map[string]*group{}}
}

func (gs *groups) add(name string, counts group) error {
	name = cmp.Or(name, "unknown")
	g := gs.byName[name]
	if g == nil {
		if gs.bytes += len(name); len(gs.byName) == mostLabels || gs.bytes > mostLabelBytes {
			return fmt.Errorf("%s has more than %d distinct values, or %d MiB of them: use it for groups, and id or title for single records",
				gs.field, mostLabels, mostLabelBytes>>20)
		}
		g = new(group)
		gs.byName[name] = g
	}
	g.total += counts.total
	g.passed += counts.passed
	g.risky += counts.risky
	g.protected += counts.protected
	return nil
}

// names are in the order of JavaScript's localeCompare.
func (gs *groups) names() []string {
	collator := collate.New(language.English)
	return slices.SortedFunc(maps.Keys(gs.byName), func(a, b string) int {
		return cmp.Or(collator.CompareString(a, b), strings.Compare(a, b))
	})
}

func (gs *groups) distribution() (d Distribution) {
	for _, name := range gs.names() {
		d = append(d, Count{name, gs.byName[name].total})
	}
	return d
}

// rows calls label to put each name in its field.
func (gs *groups) rows(label func(name string) GroupRow) []GroupRow {
	rows := []GroupRow{}
	for _, name := range gs.names() {
		g, row := gs.byName[name], label(name)
		row.Total, row.Passed, row.ExactMatchRate = g.total, g.passed, rate(g.passed, g.total)
		row.RiskyRecords, row.RiskyProtectionRate = g.risky, observedRate(g.protected, g.risky)
		rows = append(rows, row)
	}
	return rows
}

// A Distribution is a JSON object of counts that keeps its order.
type Distribution []Count

// A Count is how many records have one value.
type Count struct {
	Value   string
	Records int
}

// MarshalJSON implements json.Marshaler.
func (d Distribution) MarshalJSON() ([]byte, error) {
	members := make([]string, len(d))
	for i, count := range d {
		name, err := json.Marshal(count.Value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Sprintf("%s:%d", name, count.Records)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
