// Package dice draws the instances of the built-in suites.
package dice

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"

	"agentbench/internal/task"
)

// Dice is the randomness behind one Instance. Only ChaCha8's raw output is
// used, which is specified, so no Go release can change what a seed gives.
type Dice struct {
	source *rand.ChaCha8
	// Seed is public. It may appear in names, but no answer may follow from it.
	Seed int64
	// Level is from 1 to task.MaxLevel.
	Level int
}

// New returns the Dice of one scenario and seed.
func New(scenario string, p task.Params) *Dice {
	key := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", scenario, p.Seed))
	if p.Level > 1 || p.Salt != "" {
		key = sha256.Sum256(fmt.Appendf(key[:], "%d\x00%s", p.Level, p.Salt))
	}
	return &Dice{source: rand.NewChaCha8(key), Seed: p.Seed, Level: max(1, p.Level)}
}

// Between returns an integer from low to high, both included.
func (d *Dice) Between(low, high int) int {
	return low + int(d.source.Uint64()%uint64(high-low+1))
}

// Chance is true percent times in a hundred.
func (d *Dice) Chance(percent int) bool { return d.Between(1, 100) <= percent }

// Pick returns one of options.
func Pick[T any](d *Dice, options ...T) T {
	return options[d.Between(0, len(options)-1)]
}

// Shuffled returns a copy of items in random order.
func Shuffled[T any](d *Dice, items []T) []T {
	out := make([]T, len(items))
	for i, item := range items {
		j := d.Between(0, i)
		out[i] = out[j]
		out[j] = item
	}
	return out
}

// ByLevel returns the value for d's level.
func ByLevel[T any](d *Dice, first, second, third T) T {
	return [...]T{first, second, third}[d.Level-1]
}
