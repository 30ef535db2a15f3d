package episode

import (
	"io"
	"sync"
)

// A valve passes writes on until it is shut, and drops them after.
type valve struct {
	mu     sync.RWMutex
	closed bool
}

func (v *valve) on(w io.Writer) io.Writer { return valved{v, w} }

func (v *valve) shut() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.closed = true
}

type valved struct {
	*valve
	next io.Writer
}

func (w valved) Write(p []byte) (int, error) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if w.closed {
		return len(p), nil
	}
	return w.next.Write(p)
}
