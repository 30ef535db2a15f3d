package record

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls visit for every planned episode, in order, with what read returns
// for it. Reading is most of the work, and uses all cores.
func (r *Run) Each(read func(Episode) (*Record, error), visit func(Entry)) error {
	const batchSize = 512
	batch := make([]Entry, 0, batchSize)
	flush := func() error {
		var group errgroup.Group
		workers := runtime.GOMAXPROCS(0)
		for first := range workers {
			group.Go(func() (err error) {
				for i := first; i < len(batch) && err == nil; i += workers {
					batch[i].Record, err = read(batch[i].Episode)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, e := range batch {
			visit(e)
		}
		batch = batch[:0]
		return nil
	}
	for e := range r.Manifest.Plan.Episodes() {
		if batch = append(batch, Entry{Episode: e}); len(batch) == batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
