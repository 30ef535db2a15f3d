// Package run works through a run's plan: it schedules the episodes that are
// not finished, retries transient faults, and stops when going on is pointless.
package run

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"agentbench/internal/episode"
	"agentbench/internal/record"
)

// A Runner makes one attempt at an episode, as episode.Runner does.
type Runner interface {
	Run(ctx context.Context, e record.Episode, watcher episode.Watcher) (*record.Record, error)
}

// Progress follows a run. Its methods may be called concurrently.
type Progress interface {
	// Begin comes first, with the counts of an earlier sitting if this one resumes it.
	Begin(planned, passed, failed int)
	Started(e record.Episode) episode.Watcher
	// Finished comes once the Record is safe on disk. An episode that was
	// interrupted has a nil Record.
	Finished(e record.Entry)
}

// Options say how to work through the plan. They change no episode's score.
type Options struct {
	Concurrency int
	// FailFast stops at the first episode that does not pass.
	FailFast bool
	// KeepGoing scores an agent that seems to be broken like any other.
	KeepGoing bool
	// Progress may be nil.
	Progress Progress
}

type unwatched struct{}

func (unwatched) Begin(int, int, int)                    {}
func (unwatched) Started(record.Episode) episode.Watcher { return unwatched{} }
func (unwatched) Finished(record.Entry)                  {}
func (unwatched) Activity(string)                        {}
func (unwatched) Output(string)                          {}

// A Refusal says that the run's stored episodes cannot be built on. Nothing was changed.
type Refusal struct{ error }

// retryWaits has one element for each further attempt after a transient fault.
var retryWaits = []time.Duration{250 * time.Millisecond, time.Second}

// Execute runs every episode that has no scored Record. It returns a *Stop if
// a rule ended the run early, a *Refusal, ctx's error if that did, or the store's error.
// Finished episodes are kept in every case.
func Execute(ctx context.Context, store *record.Run, runner Runner, opts Options) error {
	if opts.Progress == nil {
		opts.Progress = unwatched{}
	}
	finished, err := survey(store, opts.Progress)
	if err != nil {
		return &Refusal{err}
	}
	if err := store.Unseal(); err != nil {
		return err
	}
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	s := &sitting{store: store, runner: runner, opts: opts, halt: halt, ended: make(chan record.Entry, syncBatch)}
	s.rules = &stopRules{failFast: opts.FailFast, trusted: opts.KeepGoing}

	var syncErr error
	var reporting sync.WaitGroup
	reporting.Go(func() { syncErr = s.syncAndReport() })
	s.schedule(ctx, finished)
	close(s.ended)
	reporting.Wait()

	cause := context.Cause(ctx)
	if stop, ok := errors.AsType[*Stop](cause); ok && stop.Reason == BrokenAgent {
		syncErr = cmp.Or(syncErr, s.rules.withdrawScores(store))
	}
	return cmp.Or(syncErr, cause)
}

// survey marks, in plan order, the episodes that need no more work.
func survey(store *record.Run, progress Progress) (finished []bool, err error) {
	passed, failed := 0, 0
	for e := range store.Manifest.Plan.Episodes() {
		rec, err := store.Finished(e)
		switch {
		case err != nil:
			return nil, err
		case rec != nil && rec.Passed:
			passed++
		case rec != nil:
			failed++
		}
		finished = append(finished, rec != nil)
	}
	progress.Begin(len(finished), passed, failed)
	return finished, nil
}

// A sitting is one Execute call.
type sitting struct {
	store  *record.Run
	runner Runner
	opts   Options
	rules  *stopRules
	halt   context.CancelCauseFunc
	ended  chan record.Entry
}

func (s *sitting) schedule(ctx context.Context, finished []bool) {
	slots := make(chan struct{}, max(1, s.opts.Concurrency))
	var running sync.WaitGroup
	defer running.Wait()
	index, launched := -1, 0
	for e := range s.store.Manifest.Plan.Episodes() {
		if index++; finished[index] {
			continue
		}
		// A cancelled episode gives up its slot, so this cannot block for long.
		if slots <- struct{}{}; ctx.Err() != nil {
			return
		}
		position := launched
		launched++
		running.Go(func() {
			s.work(ctx, e, position)
			<-slots
		})
	}
}

// work sees one episode through. It is this sitting's position-th, from 0.
func (s *sitting) work(ctx context.Context, e record.Episode, position int) {
	watcher := s.opts.Progress.Started(e)
	rec, err := s.runner.Run(ctx, e, watcher)
	for _, wait := range retryWaits {
		if err != nil || !rec.Outcome.Cause.Transient() {
			break
		}
		watcher.Activity("waiting to retry…")
		if !sleep(ctx, wait) {
			break
		}
		rec, err = s.runner.Run(ctx, e, watcher)
	}
	entry := record.Entry{Episode: e}
	if err != nil {
		s.halt(err)
		s.opts.Progress.Finished(entry)
		return
	}
	entry.Record = rec
	if stop := s.rules.observe(entry, position); stop != nil {
		s.halt(stop)
	}
	s.ended <- entry
}

func sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// syncBatch is the most episodes that wait to be flushed to disk.
const syncBatch = 256

// syncAndReport flushes episodes in batches, so that none waits for the disk
// and none is reported before it is durable.
func (s *sitting) syncAndReport() (firstErr error) {
	// Within this time, the next batch gathers.
	const pause = 20 * time.Millisecond
	for entry := range s.ended {
		time.Sleep(pause)
		batch := []record.Entry{entry}
		for range len(s.ended) {
			batch = append(batch, <-s.ended)
		}
		if err := s.store.Sync(batch); err != nil {
			firstErr = cmp.Or(firstErr, err)
			s.halt(err)
		}
		for _, e := range batch {
			s.opts.Progress.Finished(e)
		}
	}
	return firstErr
}
