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
	// level is from 1 to task.MaxLevel.
	level int
}

func newDice(scenario string, p task.Params) *dice {
	key := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", scenario, p.Seed))
	if p.Level > 1 || p.Salt != "" {
		key = sha256.Sum256(fmt.Appendf(key[:], "%d\x00%s", p.Level, p.Salt))
	}
	return &dice{source: rand.NewChaCha8(key), seed: p.Seed, level: max(1, p.Level)}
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

// byLevel returns the value for d's level.
func byLevel[T any](d *dice, first, second, third T) T {
	return [...]T{first, second, third}[d.level-1]
}
