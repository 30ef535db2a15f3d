// Package price turns token counts into US dollars.
package price

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// Tokens are disjoint counts: Input holds nothing that a cache read or stored.
type Tokens struct{ Input, CacheRead, CacheWrite, Output int64 }

// Total is the sum of all four kinds.
func (t Tokens) Total() int64 { return t.Input + t.CacheRead + t.CacheWrite + t.Output }

// rates are US dollars for a million tokens.
type rates struct{ input, cacheRead, cacheWrite, output float64 }

// A Table prices models. The zero Table knows none.
type Table struct{ byModel map[string]rates }

// Models lists the names that have a price, in order.
func (t Table) Models() []string { return slices.Sorted(maps.Keys(t.byModel)) }

// Cost is in US dollars, or nil if the model's price is unknown.
func (t Table) Cost(model string, n Tokens) *float64 {
	r, known := t.find(model)
	if !known {
		return nil
	}
	millionths := float64(n.Input)*r.input + float64(n.CacheRead)*r.cacheRead +
		float64(n.CacheWrite)*r.cacheWrite + float64(n.Output)*r.output
	// Twelve places drop binary noise, and nothing that a sum of calls could show.
	return new(math.Round(millionths*1e6) / 1e12)
}

// find prefers the fullest name, so that a reseller's price can differ from the maker's.
func (t Table) find(model string) (rates, bool) {
	for name, more := canonical(model), true; more; _, name, more = strings.Cut(name, "/") {
		for _, spelling := range []string{name, undated(name)} {
			if r, known := t.byModel[spelling]; known {
				return r, true
			}
		}
	}
	return rates{}, false
}

func canonical(model string) string { return strings.ToLower(strings.TrimSpace(model)) }

// undated drops the -YYYYMMDD of Anthropic's snapshots. OpenAI's -YYYY-MM-DD
// stays, since some of those cost more than the name without it.
func undated(name string) string {
	if rest := strings.TrimRight(name, "0123456789"); len(name)-len(rest) == len("20251001") {
		return strings.TrimSuffix(rest, "-")
	}
	return name
}
