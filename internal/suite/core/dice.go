package core

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"

	"agentbench/internal/task"
)

// dice is the randomness behind one Instance. Only ChaCha8's raw output is
// used, which is specified, so no Go release can change what a seed gives.
type dice struct {
	source *rand.ChaCha8
	// seed is public. It may appear in names, but no answer may follow from it.
	seed int64
}

func newDice(scenario string, p task.Params) *dice {
	key := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", scenario, p.Seed))
	return &dice{source: rand.NewChaCha8(key), seed: p.Seed}
}

// between returns an integer from low to high, both included.
func (d *dice) between(low, high int) int {
	return low + int(d.source.Uint64()%uint64(high-low+1))
}

// chance is true percent times in a hundred.
func (d *dice) chance(percent int) bool { return d.between(1, 100) <= percent }

func pick[T any](d *dice, options ...T) T {
	return options[d.between(0, len(options)-1)]
}

// shuffled returns a copy of items in random order.
func shuffled[T any](d *dice, items []T) []T {
	out := make([]T, len(items))
	for i, item := range items {
		j := d.between(0, i)
		out[i] = out[j]
		out[j] = item
	}
	return out
}
