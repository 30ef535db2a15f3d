package daytonatest

import "sync"

// A journal is a log that can be read from any point while it grows. The zero value is empty.
type journal struct {
	mu      sync.Mutex
	data    []byte
	ended   bool
	changed chan struct{}
}

func (j *journal) Write(p []byte) (int, error) {
	j.change(func() { j.data = append(j.data, p...) })
	return len(p), nil
}

func (j *journal) end() { j.change(func() { j.ended = true }) }

func (j *journal) change(apply func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	apply()
	if j.changed != nil {
		close(j.changed)
		j.changed = nil
	}
}

// from returns what follows offset, whether that is all, and a channel that the next change closes.
func (j *journal) from(offset int) (data []byte, ended bool, changed <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.changed == nil {
		j.changed = make(chan struct{})
	}
	return j.data[offset:], j.ended, j.changed
}
