package local

import (
	"errors"
	"maps"
	"slices"
	"sync"
)

// A group is a concurrent set that can be sealed against new members.
type group[T comparable] struct {
	mu      sync.Mutex
	members map[T]struct{}
	sealed  bool
}

func (g *group[T]) add(member T) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sealed {
		return false
	}
	if g.members == nil {
		g.members = map[T]struct{}{}
	}
	g.members[member] = struct{}{}
	return true
}

func (g *group[T]) remove(member T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.members, member)
}

func (g *group[T]) seal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sealed = true
}

// each calls f on all present members at once, so that their waits overlap.
func (g *group[T]) each(f func(T) error) error {
	g.mu.Lock()
	members := slices.Collect(maps.Keys(g.members))
	g.mu.Unlock()

	errs := make([]error, len(members))
	var calls sync.WaitGroup
	for i, member := range members {
		calls.Go(func() { errs[i] = f(member) })
	}
	calls.Wait()
	return errors.Join(errs...)
}
