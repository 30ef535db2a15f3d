package main

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
)

const (
	prSetChildSubreaper = 36
	// spareThreads covers two that run Go code, and those that wait in system calls.
	spareThreads = 10
)

// harden readies the guest for life beside an agent that may be root.
func harden() error {
	runtime.GOMAXPROCS(min(2, runtime.NumCPU()))
	reserveThreads()
	keepDescriptors()
	syscall.Umask(0o022)
	return errors.Join(
		// Without CAP_SYS_PTRACE, not even root can then reach its memory or descriptors.
		prctl(syscall.PR_SET_DUMPABLE, 0),
		// Every descendant stays below it, even one that calls setsid and loses its parent.
		prctl(prSetChildSubreaper, 1),
	)
}

func prctl(option, value uintptr) error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, option, value, 0); errno != 0 {
		return os.NewSyscallError("prctl", errno)
	}
	return nil
}

// reserveThreads makes threads now, which the runtime keeps. It would crash if
// it needed one after an agent had used up the container's processes.
func reserveThreads() {
	var held sync.WaitGroup
	held.Add(spareThreads)
	for range spareThreads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
		}()
	}
	held.Wait()
}

// keepDescriptors keeps what the guest inherited from its commands.
func keepDescriptors() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

const oomFile = "/proc/self/oom_score_adj"

// An oomScore is the guest's own adjustment of the OOM killer's choice.
type oomScore []byte

// lowerOOMScore goes as low as the container allows, which is often no lower.
func lowerOOMScore() oomScore {
	oomScore("-1000").apply()
	score, _ := os.ReadFile(oomFile)
	return bytes.TrimSpace(score)
}

// raisedDuring makes the first choice of the OOM killer whatever fork starts.
// Setting it on the child afterwards would miss the child's first children.
func (s oomScore) raisedDuring(fork func()) {
	oomScore("1000").apply()
	defer s.apply()
	fork()
}

func (s oomScore) apply() {
	_ = os.WriteFile(oomFile, s, 0) // a refusal only loses the preference
}
