package main

import (
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
	// patience bounds the wait after SIGKILL, which a process stuck in the kernel can outlast.
	patience = 10 * time.Second
	// killInterval is how soon another round of SIGKILL catches what forked during the last.
	killInterval = 2 * time.Millisecond
)

// A family is all the descendants of the guest. It adopts their orphans, so it
// has a child for as long as any of them lives.
type family struct {
	deaths chan os.Signal

	mu    sync.Mutex
	exits map[int]chan<- int64
	// gone is closed when no child is left, and nil from then until the next start.
	gone chan struct{}
	// startedAs has the users of all commands since then.
	startedAs map[int]bool
}

func newFamily() *family {
	f := &family{deaths: make(chan os.Signal, 1), exits: map[int]chan<- int64{}, startedAs: map[int]bool{}}
	signal.Notify(f.deaths, syscall.SIGCHLD)
	return f
}

// collect reaps children for ever.
func (f *family) collect() {
	for {
		f.reap()
		<-f.deaths
	}
}

// reap collects the children that have ended. If any is left, it returns a
// channel that is closed when none is.
func (f *family) reap() (gone <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WALL, nil)
		switch {
		case err != nil: // there is no child
			if f.gone != nil {
				close(f.gone)
			}
			f.gone = nil
			clear(f.startedAs)
			return nil
		case pid == 0:
			if f.gone == nil {
				f.gone = make(chan struct{})
			}
			return f.gone
		case f.exits[pid] != nil && !status.Stopped():
			f.exits[pid] <- exitCode(status)
			delete(f.exits, pid)
		}
	}
}

func exitCode(status syscall.WaitStatus) int64 {
	if status.Signaled() {
		return 128 + int64(status.Signal())
	}
	return int64(status.ExitStatus())
}

func (f *family) isBusy() bool { return f.reap() != nil }

// mayRunAs reports whether a command of that user may still have descendants.
func (f *family) mayRunAs(uid int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.startedAs[uid]
}

// add runs fork, and returns where the exit code of the new child will come.
func (f *family) add(uid int, fork func() (pid int, err error)) (<-chan int64, error) {
	f.mu.Lock() // so that the child is not reaped before it is known
	defer f.mu.Unlock()
	pid, err := fork()
	if err != nil {
		return nil, err
	}
	exit := make(chan int64, 1)
	f.exits[pid], f.startedAs[uid] = exit, true
	return exit, nil
}

// stop ends them all, with a grace that hurry cuts short.
func (f *family) stop(hurry <-chan struct{}) error {
	gone := f.reap()
	if gone == nil {
		return nil
	}
	for _, p := range descendants() {
		_ = syscall.Kill(p.pid, syscall.SIGTERM) // it may have just ended
		_ = syscall.Kill(p.pid, syscall.SIGCONT)
	}
	select {
	case <-gone:
	case <-hurry:
	case <-time.After(grace):
	}
	return f.kill()
}

func (f *family) kill() error {
	for deadline := time.Now().Add(patience); f.isBusy(); time.Sleep(killInterval) {
		if time.Now().After(deadline) {
			return fmt.Errorf("a process was still there %v after SIGKILL", patience)
		}
		killDescendants()
	}
	return nil
}

// killDescendants signals groups where it can, since no fork slips past that.
func killDescendants() {
	if os.Getpid() == 1 {
		_ = syscall.Kill(-1, syscall.SIGKILL) // all of the container but the guest
		return
	}
	// Each command has a session of its own, so its groups hold no stranger.
	killed := map[int]bool{0: true, 1: true, syscall.Getpgrp(): true}
	for _, p := range descendants() {
		if !killed[p.group] {
			killed[p.group] = true
			_ = syscall.Kill(-p.group, syscall.SIGKILL)
		}
		_ = syscall.Kill(p.pid, syscall.SIGKILL)
	}
}
