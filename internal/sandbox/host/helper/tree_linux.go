package helper

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps every descendant below this process, even one that calls
// setsid and loses its parent.
func adoptOrphans() error {
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func commandAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// awaitStrays has nothing to wait for: with no child, there is no descendant.
func awaitStrays(int) {}

func signalTree(_ int, signals ...syscall.Signal) {
	children := childrenByParent()
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig) // it may have just ended
		}
		queue = append(queue, children[pid]...)
		delete(children, pid)
	}
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(entry.Name())
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// parentOf returns 0 for a process that has gone.
func parentOf(pid string) int {
	// The line is "pid (name) state parent ...", and the name may hold anything.
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}
